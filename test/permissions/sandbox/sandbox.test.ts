import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, rm, symlink } from 'node:fs/promises';
import net, { type AddressInfo } from 'node:net';
import { WARNINGS } from '../../../src/permissions/question.js';
import { seatbeltProfile } from '../../../src/permissions/sandbox/seatbelt.js';
import { whenDone } from '../../support/cleanup.js';
import { projectWith, type Project, type ProjectOptions } from '../../support/project.js';
import { needsSandbox } from '../../support/sandbox.js';

const sandboxed = (files: Record<string, string> = {}, options: ProjectOptions = {}): Promise<Project> =>
  projectWith(files, { approve: false, ...options, settings: { sandbox: true, ...options.settings } });

async function succeeds(project: Project, command: string, more = {}): Promise<boolean> {
  const { ok, view } = await project.run('shell', { command, ...more });
  assert.equal(view?.kind, 'command', `${command} did not run`);
  return ok;
}

describe('the sandbox', () => {
  needsSandbox();

  it('runs ordinary work unasked, with a temporary folder that lasts', async () => {
    const project = await sandboxed({ 'a.test.cjs': "require('node:test')('a', () => {})" });
    assert.ok(
      await succeeds(project, 'mkdir out && node --test a.test.cjs > out/log && echo kept > $TMPDIR/note'),
    );
    assert.match(await project.text('out/log'), /pass 1/);
    assert.equal((await project.run('shell', { command: 'cat $TMPDIR/note' })).text, 'kept\nExit code 0.');
    assert.deepEqual((await readdir(project.root)).sort(), ['a.test.cjs', 'out']);
    assert.deepEqual(project.approvals, []);
  });

  it('writes nothing outside the workspace, also through a link', async () => {
    await mkdir('out', { recursive: true });
    const outside = await mkdtemp(`${process.cwd()}/out/outside-`);
    whenDone(async () => rm(outside, { recursive: true }));
    const project = await sandboxed();
    await symlink(outside, project.path('link'));
    for (const command of [`touch ${outside}/marker`, 'touch link/marker'])
      assert.equal(await succeeds(project, command), false, command);
    await succeeds(project, 'touch ../marker');
    assert.deepEqual(await readdir(outside), []);
    await assert.rejects(project.text('../marker'));
  });

  it('keeps protected paths as they are, whether or not they exist yet', async () => {
    const project = await sandboxed({
      '.git/config': 'old',
      'sub/AGENTS.md': 'old',
      'sub/.vscode/tasks.json': 'old',
    });
    for (const command of [
      'echo new > .git/config',
      'mv .git moved',
      'echo new > sub/AGENTS.md',
      'rm sub/.vscode/tasks.json',
      'mkdir -p .tiller && touch .tiller/marker',
      'echo new > AGENTS.md',
    ])
      assert.equal(await succeeds(project, command), false, command);
    assert.ok(await succeeds(project, 'grep old .git/config'));
    assert.deepEqual((await readdir(project.root)).sort(), ['.git', 'sub']);
  });

  it('hides secrets, denied paths and variables that look like keys', async () => {
    const files = {
      '.env': 'made-up',
      'deep/er/server.pem': 'made-up',
      '.aws/credentials': 'made-up',
      'vault/a': 'made-up',
      open: 'made-up',
    };
    const terminal = {
      environment: async () => ({ PATH: process.env.PATH, SOME_TOKEN: 'made-up' }),
      show: () => ({ write() {}, end() {} }),
    };
    const project = await sandboxed(files, {
      settings: { rules: { deny: [{ path: 'vault' }] } },
      host: { terminal },
    });
    const { text } = await project.run('shell', {
      command: 'grep -rs made-up .; ln .env copy; cat copy; echo $SOME_TOKEN; echo new > .env',
    });
    assert.deepEqual(text.match(/.*made-up/g), ['./open:made-up']);
    assert.equal(await project.text('.env'), 'made-up');
  });

  it('reaches neither a port nor a socket of this machine, until the user lets a command out', async () => {
    const project = await sandboxed({}, { approve: true });
    let connections = 0;
    const listen = async (address: net.ListenOptions): Promise<net.Server> => {
      const server = net.createServer((socket) => socket.end(String(++connections))).listen(address);
      whenDone(async () => void server.close());
      await once(server, 'listening');
      return server;
    };
    const { port } = (await listen({ host: '127.0.0.1', port: 0 })).address() as AddressInfo;
    await listen({ path: project.path('test.sock') });
    const commands = [`${port}, "127.0.0.1"`, '"test.sock"'].map(
      (target) => `node -e 'require("net").connect(${target}).resume()'`,
    );
    for (const command of commands)
      assert.match((await project.run('shell', { command })).text, /(ECONNREFUSED|EPERM)[^]+set unsandboxed/);
    assert.deepEqual([connections, project.approvals.length], [0, 0]);

    for (const command of commands) assert.ok(await succeeds(project, command, { unsandboxed: true }));
    assert.equal(connections, 2);
    assert.deepEqual(
      project.approvals.map(({ warning, offers }) => [warning, offers]),
      commands.map(() => [WARNINGS.leavesSandbox, []]),
    );
  });

  it('starts from the dialog, with the command that asked, and still obeys deny rules', async () => {
    const project = await projectWith(
      { '.env': 'made-up' },
      {
        settings: { rules: { deny: [{ command: 'rm' }] } },
        approve: ({ offers }) => ({
          allow: true,
          offerId: offers.find(({ kind }) => kind === 'sandbox')!.id,
        }),
      },
    );
    assert.equal(await succeeds(project, 'cat .env'), false);
    assert.ok(await succeeds(project, 'touch a'));
    assert.match((await project.run('shell', { command: 'rm a' })).text, /deny rule/);
    assert.equal(project.approvals.length, 1);
  });

  it('stops a command at its timeout, and leaves nothing behind', async () => {
    const project = await sandboxed();
    assert.match((await project.run('shell', { command: 'sleep 600', timeout_ms: 500 })).text, /^Timed out/);
    assert.deepEqual(await readdir(project.root), []);
  });
});

describe('the macOS profile', () => {
  it('denies by default, quotes paths, and has no rule without a filter', () => {
    const profile = seatbeltProfile({
      roots: ['/p "x"'],
      cwd: '/p',
      temporary: '/t',
      readOnly: [],
      hidden: [],
    });
    assert.match(profile, /^\(version 1\)\n\(deny default\)/);
    assert.ok(profile.includes('(allow file-write* (subpath "/p \\"x\\"") (subpath "/t"))'));
    assert.doesNotMatch(profile, /network|file-read-data/);
  });
});
