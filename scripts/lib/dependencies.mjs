import { existsSync, lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { run } from './install.mjs';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** Runs `npm ci` if node_modules does not hold what the lockfile lists. */
export async function installDependencies() {
  const stale = Object.entries(read('package-lock.json').packages).find(([folder, { version, optional }]) => {
    if (folder === '') return false;
    const manifest = path.join(folder, 'package.json');
    return existsSync(manifest) ? read(manifest).version !== version : !optional;
  });
  if (!stale) return;
  // `npm ci` would empty the folder behind the link, which other checkouts use.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) {
    console.warn(`${stale[0]} does not match the lockfile, but node_modules is a link, so it is left alone.`);
    return;
  }
  console.log('Installing packages…');
  // No package needs its install script, and one of them would download from outside the registry.
  await run('npm', ['ci', '--global=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}
