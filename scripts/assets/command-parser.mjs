import { copyFile, mkdir } from 'node:fs/promises';

const SOURCE = 'node_modules/@vscode/tree-sitter-wasm/wasm';

export default async function copyGrammars() {
  await mkdir('dist/tree-sitter', { recursive: true });
  await copyFile(`${SOURCE}/tree-sitter.js`, 'dist/tree-sitter/tree-sitter.cjs');
  for (const name of ['tree-sitter', 'tree-sitter-bash', 'tree-sitter-powershell'])
    await copyFile(`${SOURCE}/${name}.wasm`, `dist/tree-sitter/${name}.wasm`);
}
