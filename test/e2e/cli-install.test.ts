import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cp, readdir, readFile, symlink } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { whenDone } from '../support/cleanup.js';
import { FIX_CART, FIXED_CART, SAMPLE } from '../support/sample-project.js';
import { call, scriptedServer } from '../support/scripted-server.js';
import { REPOSITORY, scratchFolder, writeFiles } from '../support/vscode/profile.js';

const BUILT = /^(node_modules|dist|out|\.git|\.vscode-test|.*\.(vsix|tgz))$/;
// `npm test` passes its own settings on in the environment, and a user's shell has none of them.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(local_|global_)?prefix$|package_|lifecycle_)/.test(name),
  ),
);

async function run(cwd: string, program: string, args: string[], more = {}): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, env: { ...env, ...more }, maxBuffer: 2 ** 24 }))
    .stdout;
}

/** The working tree as a fresh clone would have it. */
async function sources(): Promise<string> {
  const folder = scratchFolder();
  await cp(REPOSITORY, folder, { recursive: true, filter: (file) => !BUILT.test(path.basename(file)) });
  return folder;
}

async function install(source: string): Promise<string> {
  const prefix = scratchFolder();
  await run(prefix, 'npm', [
    'install',
    '--global',
    '--prefix',
    prefix,
    '--prefer-offline',
    '--no-audit',
    source,
  ]);
  return prefix;
}

async function doesTheMainJob(prefix: string): Promise<void> {
  const project = scratchFolder();
  await writeFiles(project, SAMPLE);
  const model = await scriptedServer([
    call('grep', { pattern: 'function total' }),
    call('read_file', { path: 'src/cart.js' }),
    FIX_CART,
    call('shell', { command: 'npm test' }),
    call('data_sql', { sql: 'SELECT count(*) AS n FROM s', tables: { s: 'sales.csv' } }),
    'Both tests pass.',
  ]);
  whenDone(() => model.close());
  const flags = [
    '--base-url',
    model.baseUrl,
    '--model',
    'scripted',
    '--allow',
    'write',
    '--allow-command',
    'npm test',
  ];
  const output = await run(project, path.join(prefix, 'bin/tiller'), ['run', ...flags, 'Fix the test'], {
    TILLER_HOME: scratchFolder(),
  });

  assert.match(output, /Both tests pass\./);
  assert.equal(await readFile(path.join(project, 'src/cart.js'), 'utf8'), FIXED_CART);
  assert.match(model.requests[1]!.last, /export function total/);
  assert.match(model.requests[4]!.last, /pass 2\n. fail 0/);
  assert.match(model.requests[5]!.last, /\b16\b/);
}

describe('the CLI as npm installs it', function () {
  this.timeout(900_000);

  it('does the main job from `npm pack`, and holds nothing of the editor', async () => {
    const folder = await sources();
    await symlink(path.join(REPOSITORY, 'node_modules'), path.join(folder, 'node_modules'));
    const archive = (await run(folder, 'npm', ['pack', '--silent'])).trim().split('\n').at(-1)!;
    const prefix = await install(path.join(folder, archive));
    await doesTheMainJob(prefix);
    const shipped = await readdir(path.join(prefix, 'lib/node_modules/tiller/dist'));
    assert.ok(shipped.includes('THIRD-PARTY-NOTICES.md'));
    assert.ok(!shipped.includes('webview') && !shipped.includes('vscode'));
  });

  it('does the main job from a git URL', async () => {
    const folder = await sources();
    const author = [
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.org',
      '-c',
      'commit.gpgsign=false',
    ];
    for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Sources']])
      await run(folder, 'git', args);
    await doesTheMainJob(await install(`git+${pathToFileURL(folder).href}`));
  });
});
