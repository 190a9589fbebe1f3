import type { ToolFamily } from '../define.js';

export const imageFamily: ToolFamily = { name: 'image', tools: [] };
