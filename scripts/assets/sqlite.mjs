// SQLite as a Node-API module, which loads in any version of Node and of VS Code.
import { copyFile, mkdir } from 'node:fs/promises';

export default async function copySqlite() {
  const isMusl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;
  const builds = `node_modules/@photostructure/sqlite/prebuilds/${process.platform}-${process.arch}`;
  await mkdir('dist', { recursive: true });
  await copyFile(`${builds}/@photostructure+sqlite.${isMusl ? 'musl' : 'glibc'}.node`, 'dist/sqlite.node');
}
