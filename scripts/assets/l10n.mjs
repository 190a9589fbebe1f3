// Each folder of l10n/ is a language; its files become the one bundle that VS Code loads.
import { mkdir, readFile, readdir, writeFile } from 'node:fs/promises';

export default async function bundleTranslations() {
  await mkdir('dist/l10n', { recursive: true });
  for (const language of await readdir('l10n')) {
    const bundle = {};
    for (const file of (await readdir(`l10n/${language}`)).sort())
      Object.assign(bundle, JSON.parse(await readFile(`l10n/${language}/${file}`, 'utf8')));
    await writeFile(`dist/l10n/bundle.l10n.${language}.json`, JSON.stringify(bundle));
  }
}
