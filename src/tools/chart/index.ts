import type { ToolFamily } from '../define.js';
import { generateChart } from './generate.js';

export const chartFamily: ToolFamily = { name: 'chart', tools: [generateChart] };
