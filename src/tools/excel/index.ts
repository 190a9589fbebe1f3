import type { ToolFamily } from '../define.js';

export const excelFamily: ToolFamily = { name: 'excel', tools: [] };
