import type { ToolFamily } from '../define.js';
import { add, divide, multiply, subtract } from './arithmetic.js';
import { calculate } from './calculate.js';

export const mathFamily: ToolFamily = { name: 'math', tools: [calculate, add, subtract, multiply, divide] };
