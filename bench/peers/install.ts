import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { aptInstall, cacheDir, condaEnvironment, findProgram, run } from '../../scripts/lib/install.mjs';

const PACKAGES = {
  pi: '@earendil-works/pi-coding-agent@1.10.0',
  Cline: 'cline@3.0.76',
  Continue: '@continuedev/cli@1.5.47',
};

export function packageFolder(peer: keyof typeof PACKAGES): string {
  return cacheDir('peers', peer, 'node_modules', PACKAGES[peer].replace(/@[\d.]+$/, ''));
}

/** Installs the peers, with none of their scripts, and gives the folder of the Node that every agent runs on. */
export async function installPeers(): Promise<string> {
  if (!findProgram('ip') || !findProgram('rg')) await aptInstall(['iproute2', 'ripgrep']);
  for (const peer of Object.keys(PACKAGES) as (keyof typeof PACKAGES)[]) {
    if (existsSync(packageFolder(peer))) continue;
    const prefix = cacheDir('peers', peer);
    await mkdir(prefix, { recursive: true });
    const quiet = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
    await run('npm', ['install', '--prefix', prefix, ...quiet, PACKAGES[peer]]);
  }
  return path.join(await condaEnvironment('node-22', ['nodejs=22']), 'bin');
}
