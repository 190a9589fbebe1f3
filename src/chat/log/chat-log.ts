import { existsSync } from 'node:fs';
import { foldRun, type Journal, type RunState } from '../../core/journal.js';
import { LogFile } from './log-file.js';
import { isRunRecord, LOG_VERSION, type ChatRecord, type Header } from './records.js';

/** A chat's records. Everything else about a chat is a fold over them. */
export class ChatLog implements Journal {
  /** Every record, rewound or not. */
  readonly all: ChatRecord[] = [];
  /** The records that no rewind has taken back. */
  readonly live: ChatRecord[] = [];
  readonly roots: readonly string[];
  readonly damagedLines: readonly number[] = [];
  private readonly listeners: ((record: ChatRecord) => void)[] = [];
  private logFile?: LogFile;
  private closed = false;

  /** A new chat gets `roots`, and no file until it has a turn. */
  constructor(
    readonly file: string,
    roots: readonly string[],
  ) {
    this.roots = roots;
    if (!existsSync(file)) return;
    const { logFile, content } = LogFile.open(file);
    this.logFile = logFile;
    this.roots = content.header?.roots ?? roots;
    this.damagedLines = content.damagedLines;
    for (const record of content.records) this.remember(record);
    if (!content.header) logFile.write(lines([this.header()]));
  }

  onRecord(listener: (record: ChatRecord) => void): void {
    this.listeners.push(listener);
  }

  append(record: ChatRecord): void {
    if (this.closed) throw new Error('This chat has been closed. Open it again from the history.');
    if (this.logFile) this.logFile.write(lines([record]));
    else if (record.type === 'turn') this.create(record);
    this.remember(record);
    for (const listener of this.listeners) listener(record);
  }

  async sync(): Promise<void> {
    await this.logFile?.sync();
  }

  recall(runId: string): RunState | undefined {
    return foldRun(this.live.filter(isRunRecord), runId);
  }

  close(): void {
    if (!this.closed) this.logFile?.close();
    this.logFile = undefined;
    this.closed = true;
  }

  private create(first: ChatRecord): void {
    const { logFile, content } = LogFile.open(this.file);
    try {
      if (content.soundBytes > 0)
        throw new Error('Another process has just started this chat. Open it again.');
      logFile.write(lines([this.header(), ...this.all, first]));
    } catch (error) {
      logFile.close();
      throw error;
    }
    this.logFile = logFile;
  }

  private header(): Header {
    return { format: 'tiller-chat', version: LOG_VERSION, roots: [...this.roots], createdAt: Date.now() };
  }

  private remember(record: ChatRecord): void {
    this.all.push(record);
    if (record.type !== 'rewind') return void this.live.push(record);
    const at = this.live.findLastIndex((earlier) => earlier.type === 'turn' && earlier.id === record.turn);
    if (at !== -1) this.live.length = at;
  }
}

function lines(values: (ChatRecord | Header)[]): string {
  return values.map((value) => `${JSON.stringify(value)}\n`).join('');
}
