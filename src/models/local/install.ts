import { execFile } from 'node:child_process';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../core/errors.js';
import { download } from '../../engines/http/download.js';
import { createFetch } from '../../engines/http/fetch.js';
import { findProgram, windowsProgram } from '../../engines/shell/default-shell.js';
import { cleanEnvironment } from '../../engines/shell/environment.js';
import type { ModelHost } from '../remote-model.js';

export interface Installer {
  /** The package manager, or the site that the build comes from. */
  source: string;
  install(signal: AbortSignal): Promise<void>;
}

/** The release that Tiller's live tests run against. */
const RELEASE = 'b9222';
const RELEASES = 'https://github.com/ggml-org/llama.cpp/releases/download';
const BUILDS: Record<string, string> = {
  'linux-x64': 'ubuntu-x64.tar.gz',
  'linux-arm64': 'ubuntu-arm64.tar.gz',
  'darwin-x64': 'macos-x64.tar.gz',
  'darwin-arm64': 'macos-arm64.tar.gz',
  'win32-x64': 'win-cpu-x64.zip',
  'win32-arm64': 'win-cpu-arm64.zip',
};
const BY_HAND =
  'Install llama.cpp by hand (https://github.com/ggml-org/llama.cpp), so that llama-server is on PATH.';

const isWindows = process.platform === 'win32';
const program = (name: string, folders?: string): string | undefined =>
  findProgram(isWindows ? `${name}.exe` : name, folders);
const prefixOf = (host: ModelHost): string => path.join(host.home, 'llama.cpp');

/** The user's own, else the one that Tiller installed. */
export function findLlamaServer(host: ModelHost): string | undefined {
  const own = ['bin', 'Library/bin', `llama-${RELEASE}`, ''].map((folder) =>
    path.join(prefixOf(host), folder),
  );
  return program('llama-server', [process.env.PATH, ...own].join(path.delimiter));
}

/** Through a package manager that is already there, else from the project's own releases. None needs root. */
export function llamaInstaller(host: ModelHost, releases = RELEASES): Installer {
  const brew = program('brew');
  if (brew) return installer(host, 'Homebrew', (signal) => run(brew, ['install', 'llama.cpp'], host, signal));

  const conda = program('micromamba') ?? program('mamba') ?? program('conda');
  if (!conda)
    return installer(host, new URL(releases).host, (signal) => unpackRelease(host, releases, signal));
  // Elsewhere the default build may bring gigabytes of CUDA.
  const spec = process.platform === 'darwin' ? 'llama.cpp' : 'llama.cpp=*=cpu*';
  const args = ['create', '-y', '-q', '-p', prefixOf(host), '--override-channels', '-c', 'conda-forge', spec];
  return installer(host, 'conda-forge', (signal) => run(conda, args, host, signal));
}

function installer(host: ModelHost, source: string, work: Installer['install']): Installer {
  const clear = (): Promise<void> => rm(prefixOf(host), { recursive: true, force: true });
  return {
    source,
    async install(signal) {
      await clear();
      try {
        await work(signal);
        if (!findLlamaServer(host)) throw new Error('It brought no llama-server.');
      } catch (error) {
        // Half an installation would be taken for a whole one.
        await clear();
        signal.throwIfAborted();
        throw new Error(
          `Could not install llama.cpp from ${source}: ${messageOf(error).trim().slice(-400)} ${BY_HAND}`,
          { cause: error },
        );
      }
    },
  };
}

async function unpackRelease(host: ModelHost, releases: string, signal: AbortSignal): Promise<void> {
  const build = BUILDS[`${process.platform}-${process.arch}`];
  if (!build) throw new Error('There is no build for this kind of machine.');
  const name = `llama-${RELEASE}-bin-${build}`;
  const file = path.join(host.home, name);
  await download(createFetch(host), { url: `${releases}/${RELEASE}/${name}`, file, signal });
  try {
    await mkdir(prefixOf(host), { recursive: true });
    // Windows' own tar also reads zip files.
    await run(
      isWindows ? windowsProgram('tar.exe') : 'tar',
      ['-xf', file, '-C', prefixOf(host)],
      host,
      signal,
    );
  } finally {
    await rm(file, { force: true });
  }
}

async function run(file: string, args: string[], host: ModelHost, signal: AbortSignal): Promise<void> {
  const { url } = host.proxy();
  const env = {
    ...cleanEnvironment(process.env, host.settings()),
    ...(url && { https_proxy: url, HTTPS_PROXY: url }),
  };
  await promisify(execFile)(file, args, { env, signal, windowsHide: true, maxBuffer: 64 * 1024 * 1024 });
}
