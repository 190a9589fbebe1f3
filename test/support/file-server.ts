import { standIn, type StandIn } from './stand-in.js';

export interface ServedFile {
  content: Buffer;
  etag: string;
  /** Each reply stalls after this many bytes. */
  stallsAfter?: number;
  /** Set by the server: cuts the connection that is stalling. */
  cut?(): void;
  ignoresRanges?: boolean;
}

/** Serves one file at every path, with ranges, as a model hub does. The file may be changed between requests. */
export function fileServer(file: ServedFile): Promise<StandIn> {
  return standIn(({ headers }, response) => {
    const { content, etag, stallsAfter = Infinity, ignoresRanges } = file;
    const honoured = !ignoresRanges && (headers['if-range'] ?? etag) === etag;
    const from = honoured ? Number(/\d+/.exec(headers.range ?? '')?.[0] ?? 0) : 0;
    const size = content.length;
    if (from >= size) return { status: 416, headers: { 'content-range': `bytes */${size}` }, body: '' };
    response.writeHead(from > 0 ? 206 : 200, {
      etag,
      'content-length': size - from,
      ...(from > 0 && { 'content-range': `bytes ${from}-${size - 1}/${size}` }),
    });
    if (from + stallsAfter >= size) return void response.end(content.subarray(from));
    file.cut = () => response.destroy();
    response.write(content.subarray(from, from + stallsAfter));
    return undefined;
  });
}
