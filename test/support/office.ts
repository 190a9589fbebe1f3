// Test files made by the programs that users make theirs with.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { aptInstall, cacheDir, findProgram } from '../../scripts/lib/install.mjs';

type Inputs = Record<string, string | Uint8Array>;
type Outputs = Record<string, Buffer>;

const exec = promisify(execFile);

/** Saves each file with LibreOffice. `format` is as for `--convert-to`: `xlsx`, or `pdf:FILTER:OPTIONS`. */
export function convertWithOffice(files: Inputs, format: string): Promise<Outputs> {
  return made(['soffice', format], files, async (cwd) => {
    await installed('soffice', ['libreoffice-writer', 'libreoffice-calc', 'fonts-wqy-microhei']);
    // With a shared profile, a second LibreOffice hands its work to the first and returns at once.
    const profile = `-env:UserInstallation=${pathToFileURL(path.join(cwd, 'profile')).href}`;
    const args = [profile, '--headless', '--convert-to', format, '--outdir', 'out', ...Object.keys(files)];
    const { stderr } = await exec('soffice', args, { cwd });
    const written = await readdir(path.join(cwd, 'out')).catch(() => []);
    if (written.length < Object.keys(files).length) throw new Error(`LibreOffice failed: ${stderr}`);
  });
}

/** Runs pdfLaTeX on `main.tex`, and BibTeX if there is a `refs.bib`. Gives `main.pdf`, `main.bbl` and so on. */
export function typeset(files: Inputs): Promise<Outputs> {
  return made(['pdflatex'], files, async (cwd) => {
    await installed('pdflatex', ['texlive-latex-base']);
    await mkdir(path.join(cwd, 'out'));
    const run = (program: string, ...args: string[]): Promise<unknown> =>
      exec(program, args, { cwd }).catch(({ stdout }) => Promise.reject(new Error(`${program}: ${stdout}`)));
    const latex = (): Promise<unknown> =>
      run('pdflatex', '-interaction=nonstopmode', '-output-directory=out', 'main.tex');
    await latex();
    if (files['refs.bib']) await run('bibtex', 'out/main');
    await latex();
  });
}

async function installed(program: string, packages: string[]): Promise<void> {
  if (findProgram('apt-get') || !findProgram(program)) await aptInstall(packages);
}

/** What `make` writes to `out/`, kept for the next run with the same inputs. */
async function made(
  recipe: string[],
  files: Inputs,
  make: (folder: string) => Promise<void>,
): Promise<Outputs> {
  const hash = createHash('sha256').update(recipe.join('\0'));
  for (const [name, content] of Object.entries(files)) hash.update(name).update(content);
  const kept = cacheDir('documents', hash.digest('hex').slice(0, 24));
  if (!existsSync(kept)) {
    await mkdir(cacheDir('documents'), { recursive: true });
    const folder = await mkdtemp(`${kept}-`);
    try {
      for (const [name, content] of Object.entries(files)) await writeFile(path.join(folder, name), content);
      await make(folder);
      if (!existsSync(kept)) await rename(path.join(folder, 'out'), kept);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
  const names = await readdir(kept);
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readFile(path.join(kept, name))])),
  );
}
