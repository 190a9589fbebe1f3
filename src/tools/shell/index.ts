import type { ToolFamily } from '../define.js';
import { shellKill } from './shell-kill.js';
import { shellOutput } from './shell-output.js';
import { shell } from './shell.js';

export const shellFamily: ToolFamily = { name: 'shell', tools: [shell, shellOutput, shellKill] };
