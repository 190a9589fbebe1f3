// npm test [-- SUITE|FILE|FOLDER ...] [--grep TEXT] [--no-build]
import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installDependencies } from './lib/dependencies.mjs';
import { run } from './lib/install.mjs';

process.chdir(path.dirname(import.meta.dirname));
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { grep: { type: 'string' }, 'no-build': { type: 'boolean' } },
});

const CHECKS = {
  lint: () => run('npm', ['run', '-s', 'lint']),
  types: () => run('npm', ['run', '-s', 'types']),
  imports: () => run('npm', ['run', '-s', 'imports']),
  docs: async () => (await import('./lib/doc-examples.mjs')).compileDocExamples(),
};

const SUITES = {
  unit: runMocha,
  host: async (files, options) => (await import('./lib/host-suite.mjs')).runHostSuite(files, options),
  async e2e(files, { scratch, env }) {
    // Single files run on the unpacked build, which saves packaging it.
    if (!chosen('e2e')) return runMocha(files, { env });
    const { packageExtension } = await import('./lib/vsix.mjs');
    return runMocha(files, { env: { ...env, TILLER_VSIX: await packageExtension({ folder: scratch }) } });
  },
};

const totals = { passed: 0, failed: 0, skipped: 0 };
const failures = [];
const paths = positionals.filter((name) => !(name in CHECKS || name in SUITES));
const unknown = paths.find((name) => !existsSync(name));
if (unknown) {
  console.error(
    `"${unknown}" is no file, folder or suite (${Object.keys({ ...CHECKS, ...SUITES }).join(', ')}).`,
  );
  process.exit(2);
}

await installDependencies();
for (const name of Object.keys(CHECKS).filter(chosen)) {
  totals[(await step(name, CHECKS[name])) ? 'passed' : 'failed']++;
}
const suites = Object.keys(SUITES).filter((name) => filesOf(name).length > 0);
const built = suites.length === 0 || flags['no-build'] || (await step('build', () => node('esbuild.mjs')));
if (built) for (const name of suites) await runSuite(name);
else totals.failed++;

if (failures.length > 0) console.log(`\nFailed: ${failures.join(', ')}`);
console.log(
  `\n${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ''}`,
);
process.exit(totals.failed > 0 || totals.passed === 0 ? 1 : 0);

function chosen(name) {
  return positionals.length === 0 || positionals.includes(name);
}

function filesOf(suite) {
  return (chosen(suite) ? ['test'] : paths)
    .flatMap((name) =>
      statSync(name).isDirectory()
        ? readdirSync(name, { recursive: true }).map((file) => path.join(name, file))
        : name,
    )
    .filter((file) => /\.test\.tsx?$/.test(file) && suiteOf(file) === suite)
    .sort();
}

/** test/live needs a real model, and has its own command. */
function suiteOf(file) {
  const [folder] = path.relative('test', file).split(path.sep);
  return ['host', 'e2e', 'live'].includes(folder) ? folder : 'unit';
}

async function step(name, work) {
  console.log(`\n== ${name}`);
  const started = Date.now();
  try {
    await work();
    return true;
  } catch (error) {
    console.error(error.message.slice(0, 2000));
    failures.push(name);
    return false;
  } finally {
    console.log(`== ${name} took ${Math.round((Date.now() - started) / 1000)} s`);
  }
}

async function runSuite(name) {
  const scratch = await mkdtemp(path.join(os.tmpdir(), `tiller-${name}-`));
  const env = { TILLER_TEST_COUNTS: path.join(scratch, 'counts.json'), TILLER_TEST_GREP: flags.grep };
  const ok = await step(name, () => SUITES[name](filesOf(name), { scratch, env }));
  const counts = JSON.parse(await readFile(env.TILLER_TEST_COUNTS, 'utf8').catch(() => '{}'));
  totals.passed += counts.passes ?? 0;
  totals.skipped += counts.pending ?? 0;
  // A suite that crashed has counted nothing, but it has failed.
  totals.failed += counts.failures || (ok ? 0 : 1);
  await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
}

function runMocha(files, { env }) {
  const reporter = ['--reporter', path.resolve('test/support/vscode/counting-reporter.cjs')];
  const grep = flags.grep ? ['--grep', flags.grep] : [];
  return node('node_modules/mocha/bin/mocha.js', [...reporter, ...grep, ...files], env);
}

async function node(script, args = [], env = {}) {
  await run(process.execPath, [script, ...args], { env: { ...process.env, ...env } }).catch(() => {
    throw new Error(`${path.basename(script)} failed.`);
  });
}
