import type { ToolFamily } from '../define.js';
import { getWeather } from './get-weather.js';

export const weatherFamily: ToolFamily = { name: 'weather', tools: [getWeather] };
