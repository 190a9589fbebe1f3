import type { ToolFamily } from '../define.js';

export const shellFamily: ToolFamily = { name: 'shell', tools: [] };
