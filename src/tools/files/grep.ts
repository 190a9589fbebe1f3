import * as z from 'zod';
import { defineTool } from '../define.js';

export const grep = defineTool({
  name: 'grep',
  description: 'Search file contents by regex.',
  parameters: z.object({
    pattern: z.string().min(1),
    path: z.string().optional(),
    glob: z.string().optional(),
  }),
  permissions: ['read'],
  everyday: true,
  touches: ({ path }) => ({ reads: [path || '.'] }),
  execute: async (query, context) => (await import('./search/search.js')).search(query, context),
});
