import type { ToolFamily } from '../define.js';

export const weatherFamily: ToolFamily = { name: 'weather', tools: [] };
