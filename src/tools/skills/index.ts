import type { ToolFamily } from '../define.js';

export const skillsFamily: ToolFamily = { name: 'skills', tools: [] };
