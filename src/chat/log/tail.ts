import { open } from 'node:fs/promises';
import { parseLine } from './parse.js';
import { is, recordSchema, type ChatRecord } from './records.js';

/** Several screens of a chat. */
const TAIL_BYTES = 64 * 1024;
/** Up to here the whole log is read about as soon as its end would be shown. */
const SHORT_LOG_BYTES = 4 * TAIL_BYTES;

/** The last live records of a long log, from the start of a turn if one is near. It takes no lock. */
export async function readTail(file: string): Promise<ChatRecord[]> {
  const [, ...wholeLines] = (await lastBytes(file)).toString().split('\n');
  const live: ChatRecord[] = [];
  for (const record of wholeLines.flatMap((line) => parseLine(line, recordSchema) ?? [])) {
    if (record.type !== 'rewind') live.push(record);
    else
      live.length = Math.max(
        0,
        live.findLastIndex((each) => each.type === 'turn' && each.id === record.turn),
      );
  }
  return live.slice(Math.max(0, live.findIndex(is('turn'))));
}

async function lastBytes(file: string): Promise<Buffer> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    if (size <= SHORT_LOG_BYTES) return Buffer.alloc(0);
    const { buffer, bytesRead } = await handle.read(
      Buffer.alloc(TAIL_BYTES),
      0,
      TAIL_BYTES,
      size - TAIL_BYTES,
    );
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}
