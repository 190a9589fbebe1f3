import type { ToolFamily } from '../define.js';

export const dataFamily: ToolFamily = { name: 'data', tools: [] };
