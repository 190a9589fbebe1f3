import type { ToolFamily } from '../define.js';

export const memoryFamily: ToolFamily = { name: 'memory', tools: [] };
