import * as z from 'zod';
import { defineTool } from '../define.js';
import { readsPath } from './target.js';

export const diagnostics = defineTool({
  name: 'diagnostics',
  description: "The editor's errors and warnings.",
  parameters: z.object({ path: z.string().optional() }),
  permissions: ['read'],
  everyday: true,
  available: (host) => host.diagnostics !== undefined,
  touches: readsPath,
  execute: async ({ path }, context) => (await import('./problems.js')).reportProblems(path, context),
});
