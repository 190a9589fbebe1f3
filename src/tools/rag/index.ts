import type { ToolFamily } from '../define.js';

export const ragFamily: ToolFamily = { name: 'rag', tools: [] };
