import { fileError, formatSize } from './file-errors.js';
import type { FileStat, Host } from './host.js';
import { realPath, samePath } from './paths.js';
import { rootNames } from './root-names.js';
import { decodeText } from './text/encoding.js';
import type { Files } from './types.js';

/** The most text that is held in memory at once, to read or to edit. */
export const MAX_TEXT_BYTES = 20 * 1024 * 1024;
const MAX_BYTES = 200 * 1024 * 1024;

export function createFiles(host: Host, roots: string[]): Files {
  const { resolve, display } = rootNames(roots);

  async function stat(file: string): Promise<FileStat | undefined> {
    return host.files.stat(resolve(file)).catch((error: unknown) => {
      throw fileError('read', display(file), error);
    });
  }

  async function readBytes(file: string, { maxBytes = MAX_BYTES } = {}): Promise<Uint8Array> {
    const found = await stat(file);
    if (found?.type !== 'file' || found.size > maxBytes) throw unreadable(display(file), found, maxBytes);
    return host.files.readBytes(resolve(file)).catch((error: unknown) => {
      throw fileError('read', display(file), error);
    });
  }

  async function readText(file: string, { maxBytes = MAX_TEXT_BYTES } = {}): Promise<string> {
    const unsaved = await unsavedText(host, resolve(file));
    if (unsaved) return unsaved.text;
    const bytes = await readBytes(file, { maxBytes });
    const decoded = await decodeText(bytes, host.files.configuredEncoding(resolve(file)));
    if (!decoded) throw binaryFileError(display(file), bytes.length);
    return decoded.text;
  }

  const files: Files = {
    roots,
    resolve,
    display,
    stat,
    readBytes,
    readText,
    list: async (options) => (await import('./file-list.js')).listFiles(host, files, options),
  };
  return files;
}

/** The editor that holds unsaved changes to a file, under this name or through a link. */
export async function unsavedText(
  host: Host,
  file: string,
): Promise<{ path: string; text: string } | undefined> {
  const editors = host.files.unsaved();
  if (editors.size === 0) return undefined;
  const real = await realPath(file);
  for (const [path, text] of editors) {
    if (samePath(await realPath(path).catch(() => path), real)) return { path, text };
  }
  return undefined;
}

export function binaryFileError(name: string, size: number): Error {
  return new Error(
    `${name} is a binary file (${formatSize(size)}), not text. Use a tool or command made for its format.`,
  );
}

function unreadable(name: string, found: FileStat | undefined, maxBytes: number): Error {
  if (!found) return new Error(`${name} does not exist. Check the path with glob.`);
  if (found.type === 'directory') return new Error(`${name} is a folder. Name a file in it.`);
  if (found.type === 'other') return new Error(`${name} is a device, pipe or socket, not a file.`);
  return new Error(
    `${name} is too large: ${formatSize(found.size)}, and the limit is ${formatSize(maxBytes)}. Use grep or a command on it.`,
  );
}
