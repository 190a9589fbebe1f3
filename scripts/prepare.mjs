// npm runs this before it packs Tiller or installs it from git.
import { existsSync, realpathSync } from 'node:fs';
import { cp, readFile, unlink } from 'node:fs/promises';
import path from 'node:path';
import { installDependencies } from './lib/dependencies.mjs';

// From git, npm runs this twice: within an inner `npm install`, which has this variable, and then to pack.
if (!process.env._PACOTE_NO_PREPARE_) {
  // For a global install from git, npm leaves out the packages that the build needs.
  await installDependencies();
  await import('../esbuild.mjs');
  await mendGlobalInstallFromGit();
}

/**
 * npm's inner install is global too, and replaces the folder being installed with a link to the temporary clone,
 * which it then deletes. This puts back a real folder, with the dependencies that were in it.
 */
async function mendGlobalInstallFromGit() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!prefix || !name || !path.basename(process.cwd()).startsWith('git-clone')) return;
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync('.')) return;

  await unlink(installed);
  const { packages } = JSON.parse(await readFile('package-lock.json', 'utf8'));
  for (const [folder, { dev }] of Object.entries(packages)) {
    if (folder && !dev && existsSync(folder))
      await cp(folder, path.join(installed, folder), { recursive: true });
  }
}
