// code-server is VS Code's own workbench and extension host, served to a browser.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { condaEnvironment, run } from './install.mjs';

/** The oldest holds the VS Code version that `engines.vscode` promises. */
export const VERSIONS = { oldest: '4.99.4', newest: '4.114.0' };

/** With these, the workbench opens bare and makes no request of its own. */
export const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'typescript.disableAutomaticTypeAcquisition': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
};

export async function writeSettings(userData, settings) {
  await mkdir(path.join(userData, 'User'), { recursive: true });
  await writeFile(path.join(userData, 'User', 'settings.json'), JSON.stringify(settings, null, 2));
}

export async function installExtension(vsix, options) {
  const [node, ...args] = await commandLine(options);
  const quiet = { stdio: ['ignore', 'ignore', 'inherit'], env: environment() };
  await run(node, [...args, '--install-extension', vsix, '--force'], quiet);
}

/**
 * Starts a server on loopback. Without a `password` it lets anyone in, which is for tests alone.
 * @param {{ version?: string, userData: string, extensions: string, port?: number, password?: string,
 *   args?: string[], env?: object }} options
 */
export async function startCodeServer(options) {
  const { port = 0, password, args = [], env } = options;
  const [node, ...common] = await commandLine(options);
  const access = ['--bind-addr', `127.0.0.1:${port}`, '--auth', password ? 'password' : 'none'];
  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-getting-started-override'];
  const server = spawn(node, [...common, ...access, ...quiet, ...args], {
    env: environment({ ...env, PASSWORD: password }),
    stdio: ['ignore', 'pipe', 'pipe'],
    // In a group of its own, so that its extension hosts and terminals end with it.
    detached: true,
  });
  const exited = once(server, 'exit');
  const kill = (signal = 'SIGKILL') => {
    try {
      process.kill(-server.pid, signal);
    } catch {
      // It has ended already.
    }
  };
  const killOnExit = () => kill();
  process.once('exit', killOnExit);
  for (const signal of ['SIGINT', 'SIGTERM']) {
    if (process.listenerCount(signal) === 0) process.once(signal, () => process.exit(130));
  }

  return {
    url: await addressOf(server),
    exited,
    async stop(signal) {
      process.off('exit', killOnExit);
      kill(signal);
      await exited;
    },
  };
}

function addressOf(server) {
  let output = '';
  return new Promise((resolve, reject) => {
    const read = (chunk) => {
      output = (output + chunk).slice(-10_000);
      const address = /listening on (http:\/\/[\d.:]+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    server.once('exit', () => reject(new Error(`code-server did not start:\n${output}`)));
  });
}

async function commandLine({ version = VERSIONS.newest, userData, extensions }) {
  const prefix = await condaEnvironment(`code-server-${version}`, [`code-server=${version}`]);
  const config = path.join(userData, 'code-server.yaml');
  await mkdir(userData, { recursive: true });
  if (!existsSync(config)) await writeFile(config, 'cert: false\n');
  return [
    path.join(prefix, 'bin', 'node'),
    path.join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js'),
    ...['--config', config, '--user-data-dir', userData, '--extensions-dir', extensions],
  ];
}

function environment(additions) {
  // Started from an editor's terminal, code-server would hand its work to that editor.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VSCODE_|PORT$|NODE_OPTIONS$)/.test(name),
  );
  return { ...Object.fromEntries(inherited), EXTENSIONS_GALLERY: '{}', ...additions };
}
