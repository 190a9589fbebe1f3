import type { ToolFamily } from '../define.js';
import { forget } from './forget.js';
import { recall } from './recall.js';
import { remember } from './remember.js';

export const memoryFamily: ToolFamily = { name: 'memory', tools: [remember, recall, forget] };
