import type { ToolFamily } from '../define.js';

export const codeFamily: ToolFamily = { name: 'code', tools: [] };
