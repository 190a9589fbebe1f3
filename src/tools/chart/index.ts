import type { ToolFamily } from '../define.js';

export const chartFamily: ToolFamily = { name: 'chart', tools: [] };
