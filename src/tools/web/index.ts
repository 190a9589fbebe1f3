import type { ToolFamily } from '../define.js';
import { webFetch } from './web-fetch.js';
import { webSearch } from './web-search.js';

export const webFamily: ToolFamily = { name: 'web', tools: [webSearch, webFetch] };
