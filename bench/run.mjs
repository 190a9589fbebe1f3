// npm run bench [-- NAME ...]: runs each bench/NAME.ts in a process of its own, and prints one table.
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { installDependencies } from '../scripts/lib/dependencies.mjs';
import { run } from '../scripts/lib/install.mjs';

process.chdir(path.dirname(import.meta.dirname));
const known = (await readdir('bench')).flatMap((file) => (file.endsWith('.ts') ? path.parse(file).name : []));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}.`);
  process.exit(2);
}

await installDependencies();
await run(process.execPath, ['esbuild.mjs']);
const rows = [];
for (const name of chosen) rows.push(...(await rowsOf(name)));
console.log(`\n${os.availableParallelism()} × ${os.cpus()[0]?.model}, Node ${process.versions.node}\n`);
console.log(table(rows));

async function rowsOf(name) {
  console.error(`Running ${name}…`);
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'tiller-bench-'));
  const output = path.join(scratch, 'rows.json');
  try {
    await run(process.execPath, [
      '--import',
      'tsx/esm',
      'bench/support/run-one.ts',
      `bench/${name}.ts`,
      output,
    ]);
    return JSON.parse(await readFile(output, 'utf8'));
  } catch {
    process.exitCode = 1;
    return [{ measure: name, value: 'did not run', met: false, detail: 'Its error is above.' }];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function table(rows) {
  const verdict = (met) => (met === undefined ? '' : met ? 'yes' : 'NO');
  const head = ['Measure', 'Result', 'Target', 'Met', 'Detail'];
  const body = rows.map(({ measure, value, target, met, detail }) =>
    [measure, value, target, verdict(met), detail].map((cell) => String(cell ?? '')),
  );
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...body].map(line).join('\n');
}
