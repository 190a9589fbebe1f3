import type { ToolFamily } from '../define.js';

export const notebookFamily: ToolFamily = { name: 'notebook', tools: [] };
