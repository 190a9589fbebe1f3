// npm run test:live [-- FILE ...] [--grep TEXT] [--no-build]
// Runs Tiller against a real model on llama.cpp's server. TILLER_LIVE_MODEL names a GGUF file to use instead.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installDependencies } from './lib/dependencies.mjs';
import { convertToGguf } from './lib/gguf.mjs';
import { cacheDir, condaEnvironment, run } from './lib/install.mjs';

const MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct';

process.chdir(path.dirname(import.meta.dirname));
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { grep: { type: 'string' }, 'no-build': { type: 'boolean' } },
});

await installDependencies();
const spec = process.platform === 'darwin' ? 'llama.cpp' : 'llama.cpp=*=cpu*';
const programs = path.join(
  await condaEnvironment('llama.cpp', [spec]),
  process.platform === 'win32' ? 'Library/bin' : 'bin',
);
const model = path.resolve(process.env.TILLER_LIVE_MODEL ?? (await smallModel()));
if (!flags['no-build']) await run(process.execPath, ['esbuild.mjs']);

console.log(`Testing with ${path.basename(model)}`);
const files = positionals.length > 0 ? positionals : ['test/live/*.test.ts'];
const options = ['--reporter', 'spec', '--timeout', '900000', ...(flags.grep ? ['--grep', flags.grep] : [])];
// llama-server reads these: the likeliest token each time, and short replies.
const sampling = { LLAMA_ARG_TOP_K: '1', LLAMA_ARG_N_PREDICT: '100' };
const env = {
  ...sampling,
  ...process.env,
  PATH: process.env.PATH + path.delimiter + programs,
  TILLER_LIVE_MODEL: model,
};
await run(process.execPath, ['node_modules/mocha/bin/mocha.js', ...options, ...files], { env }).catch(() => {
  process.exitCode = 1;
});

/** Downloads the model, and converts it with a chat template that knows tools. */
async function smallModel() {
  const chatTemplate = await readFile('test/live/chat-template.jinja', 'utf8');
  const folder = cacheDir('models', path.basename(MODEL));
  const version = createHash('sha256').update(chatTemplate).digest('hex').slice(0, 8);
  const file = path.join(folder, `${path.basename(MODEL)}-${version}.gguf`);
  if (existsSync(file)) return file;

  const { tsImport } = await import('tsx/esm/api');
  const { download } = await tsImport('../src/engines/http/download.ts', import.meta.url);
  const { createFetch } = await tsImport('../src/engines/http/fetch.ts', import.meta.url);
  const fetch = createFetch({ machine: 'this machine', proxy: () => ({}) });
  console.log(`Downloading ${MODEL} into ${folder}…`);
  for (const name of ['config.json', 'tokenizer.json', 'model.safetensors']) {
    const url = `${process.env.HF_ENDPOINT ?? 'https://huggingface.co'}/${MODEL}/resolve/main/${name}`;
    await download(fetch, { url, file: path.join(folder, name), signal: new AbortController().signal });
  }
  const wide = path.join(folder, 'bfloat16.gguf');
  await convertToGguf(folder, wide, { chatTemplate, preTokenizer: 'smollm' });
  // Most processors are several times faster at 8 bits than at bfloat16.
  await run(path.join(programs, 'llama-quantize'), [wide, `${file}.part`, 'Q8_0'], { stdio: 'ignore' });
  await rename(`${file}.part`, file);
  await rm(wide);
  return file;
}
