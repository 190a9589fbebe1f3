import type { ToolFamily } from '../define.js';

export const webFamily: ToolFamily = { name: 'web', tools: [] };
