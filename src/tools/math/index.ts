import type { ToolFamily } from '../define.js';

export const mathFamily: ToolFamily = { name: 'math', tools: [] };
