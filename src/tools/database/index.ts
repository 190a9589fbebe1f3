import type { ToolFamily } from '../define.js';

export const databaseFamily: ToolFamily = { name: 'database', tools: [] };
