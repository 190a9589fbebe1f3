// Activation time and bundle sizes. A probe extension that starts first times Tiller's `activate`, module loading
// included, in real VS Code; the figure is the median of five window loads, each with a new extension host.
// It is wall time, while the window and other extensions start too, and under the hooks of the probe.
// Sizes are those of the minified files in dist/. Run `npm run build` first.
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { ACTIVATION_PROBE, activationOf, type Activation } from '../test/support/activation.js';
import { Editor } from '../test/support/editor.js';
import { median, type Row } from './support/figures.js';

const LOADS = 5;
const DIST = path.join(import.meta.dirname, '../dist');

export default async function activation(): Promise<Row[]> {
  const editor = new Editor({ extensions: [ACTIVATION_PROBE] });
  const runs: Activation[] = [];
  try {
    await editor.start();
    while (runs.push(await activationOf(editor)) < LOADS) await editor.reload();
  } finally {
    await editor.stop();
  }
  if (runs.some(({ wasActive }) => wasActive)) throw new Error('Tiller was active before the probe.');

  const times = runs.map(({ ms }) => Math.round(ms));
  const loaded = Object.values(runs[0]!.scripts);
  const started = runs.flatMap((run) => run.started);
  return [
    { measure: 'Activation time', value: `${median(times)} ms`, detail: `${times.join(', ')} ms` },
    {
      measure: 'Code loaded by activation',
      value: kilobytes(loaded.reduce((sum, length) => sum + length)),
      detail: `${loaded.length} files`,
    },
    {
      measure: 'Processes and connections started by activation',
      value: String(started.length),
      target: 'none',
      met: started.length === 0,
      detail: started.join(', '),
    },
    ...[...bundleSizes()].map(([name, bytes]) => ({ measure: `Size of ${name}`, value: kilobytes(bytes) })),
  ];
}

/** An entry point counts with the chunks that it may load later. */
function bundleSizes(): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const file of readdirSync(DIST, { recursive: true, encoding: 'utf8' }).sort()) {
    const stats = statSync(path.join(DIST, file));
    if (!stats.isFile() || file.endsWith('.md')) continue;
    const parts = file.split(path.sep).map((part) => path.parse(part).name);
    const name = `dist/${parts.slice(0, parts[0] === 'workers' ? 2 : 1).join('/')}`;
    sizes.set(name, (sizes.get(name) ?? 0) + stats.size);
  }
  return sizes;
}

function kilobytes(bytes: number): string {
  return `${Math.ceil(bytes / 1000)} kB`;
}
