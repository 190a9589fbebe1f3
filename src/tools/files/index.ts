import type { ToolFamily } from '../define.js';

export const filesFamily: ToolFamily = { name: 'files', tools: [] };
