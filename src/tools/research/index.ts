import type { ToolFamily } from '../define.js';

export const researchFamily: ToolFamily = { name: 'research', tools: [] };
