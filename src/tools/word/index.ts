import type { ToolFamily } from '../define.js';

export const wordFamily: ToolFamily = { name: 'word', tools: [] };
