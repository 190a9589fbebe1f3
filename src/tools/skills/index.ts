import type { ToolFamily } from '../define.js';
import { loadSkill } from './load-skill.js';
import { runSkillScript } from './run-skill-script.js';

export const skillsFamily: ToolFamily = { name: 'skills', tools: [loadSkill, runSkillScript] };
