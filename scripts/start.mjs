// npm start [-- FOLDER] [--browser] [--port N]
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import net from 'node:net';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installExtension, QUIET_SETTINGS, startCodeServer, writeSettings } from './lib/code-server.mjs';
import { installDependencies } from './lib/dependencies.mjs';
import { cacheDir, findProgram, run } from './lib/install.mjs';

// The browser keeps secrets and layout by address, so the port stays the same where it can.
const USUAL_PORT = 8417;
const MAC_VSCODE = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { browser: { type: 'boolean' }, port: { type: 'string' } },
});
const repository = path.dirname(import.meta.dirname);

try {
  const folder = await chooseFolder(positionals[0]);
  process.chdir(repository);
  await installDependencies();
  console.log('Building Tiller…');
  await run(process.execPath, ['esbuild.mjs']);
  const desktop = flags.browser ? undefined : findDesktop();
  if (desktop) await run(desktop, ['--new-window', `--extensionDevelopmentPath=${repository}`, folder]);
  else await serve(folder);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

async function chooseFolder(named) {
  if (named) {
    // npm runs scripts in the repository, and says in INIT_CWD where the user stood.
    const folder = path.resolve(process.env.INIT_CWD ?? '.', named);
    if (!existsSync(folder))
      throw new Error(`${folder} does not exist. Name a folder, or none for the sample.`);
    return folder;
  }
  // A copy, so that the agent's edits leave the checkout clean.
  const sample = cacheDir('start', 'sample-project');
  await cp(path.join(repository, 'examples', 'sample-project'), sample, { recursive: true, force: false });
  return sample;
}

function findDesktop() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return undefined;
  const program =
    findProgram('code', 'code-insiders', 'codium') ?? (existsSync(MAC_VSCODE) ? MAC_VSCODE : undefined);
  // The `code` of a remote window cannot load an extension from a folder.
  return program?.includes('remote-cli') ? undefined : program;
}

async function serve(folder) {
  const profile = { userData: cacheDir('start', 'user'), extensions: cacheDir('start', 'extensions') };
  if (!existsSync(path.join(profile.userData, 'User', 'settings.json')))
    await writeSettings(profile.userData, QUIET_SETTINGS);
  await mkdir(profile.extensions, { recursive: true });
  const { packageExtension } = await import('./lib/vsix.mjs');
  await installExtension(await packageExtension({ folder: cacheDir('start') }), profile);

  const password = process.env.PASSWORD || randomBytes(12).toString('base64url');
  const port = flags.port ? Number(flags.port) : (await isFree(USUAL_PORT)) ? USUAL_PORT : 0;
  const server = await startCodeServer({ ...profile, port, password, args: [folder] });
  console.log(`
Tiller is running in VS Code for the browser.

  Address:   ${server.url}/?folder=${encodeURI(folder).replace(/[#&+?]/g, encodeURIComponent)}
  Password:  ${password}

Trust the folder, then open Tiller in the activity bar. Ctrl+C ends it.`);
  await server.exited;
}

async function isFree(port) {
  const probe = net.createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
    await once(probe.close(), 'close');
    return true;
  } catch {
    return false;
  }
}
