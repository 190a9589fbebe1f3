// The page of a chart in an editor tab.
import { h, render } from 'preact';
import { Chart } from './chart.js';

const spec = JSON.parse(document.getElementById('spec')?.textContent ?? '{}') as Record<string, unknown>;
document.body.classList.add('chart-tab');
render(h(Chart, { spec }), document.body);
