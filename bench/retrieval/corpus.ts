import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { cacheDir, run } from '../../scripts/lib/install.mjs';

// A published version never changes.
const [NAME, VERSION] = ['fastify', '4.28.1'];

/** Markdown and JavaScript files, by path. */
export async function corpus(): Promise<Record<string, string>> {
  const cwd = cacheDir('corpus', `${NAME}-${VERSION}`);
  if (!existsSync(path.join(cwd, 'package'))) {
    await mkdir(cwd, { recursive: true });
    await run('npm', ['pack', '--silent', `${NAME}@${VERSION}`], { cwd });
    await run('tar', ['xzf', `${NAME}-${VERSION}.tgz`], { cwd });
  }
  const files: Record<string, string> = {};
  for (const folder of ['docs/Reference', 'lib'])
    for (const name of (await readdir(path.join(cwd, 'package', folder))).sort())
      files[name] = await readFile(path.join(cwd, 'package', folder, name), 'utf8');
  return files;
}
