import type { ToolFamily } from '../define.js';

export const pdfFamily: ToolFamily = { name: 'pdf', tools: [] };
