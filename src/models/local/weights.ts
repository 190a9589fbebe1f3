import path from 'node:path';
import { download, mirrored, type Download } from '../../engines/http/download.js';
import { createFetch } from '../../engines/http/fetch.js';
import type { ModelHost } from '../remote-model.js';

export interface LocalModel {
  name: string;
  url: string;
  gigabytes: number;
  /** With its context, in gigabytes. */
  memory: number;
}

/** Small, Apache-licensed and trained to call tools; the better one first. */
export const LOCAL_MODELS: readonly LocalModel[] = [
  {
    name: 'Qwen3 4B',
    url: 'https://huggingface.co/Qwen/Qwen3-4B-GGUF/resolve/main/Qwen3-4B-Q4_K_M.gguf',
    gigabytes: 2.5,
    memory: 6,
  },
  {
    name: 'Qwen3 1.7B',
    url: 'https://huggingface.co/Qwen/Qwen3-1.7B-GGUF/resolve/main/Qwen3-1.7B-Q8_0.gguf',
    gigabytes: 1.8,
    memory: 4,
  },
];

/** Gives the file's path. Weights that are already there are not fetched again. */
export async function downloadWeights(
  { url }: LocalModel,
  host: ModelHost,
  options: Pick<Download, 'signal' | 'onProgress'>,
): Promise<string> {
  const file = path.join(host.home, 'models', path.posix.basename(url));
  await download(createFetch(host), { url: mirrored(url, host.settings().downloadMirror), file, ...options });
  return file;
}
