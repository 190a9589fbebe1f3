import assert from 'node:assert/strict';
import type { Cell } from '../../src/protocol/views.js';
import type { Project } from './project.js';

export interface Answer {
  text: string;
  handle: string;
  names: string[];
  types: string[];
  rows: Cell[][];
  total: number;
}

/** Runs a tool that must succeed and give a table. */
export async function table(project: Project, tool: string, args: object): Promise<Answer> {
  const { ok, text, data } = await project.run(tool, args);
  assert.ok(ok, text);
  const columns = data.columns as { name: string; type: string }[];
  const [names, types] = [columns.map(({ name }) => name), columns.map(({ type }) => type)];
  return { text, handle: data.handle, names, types, rows: data.rows, total: data.total_rows };
}

/** Runs a tool that must succeed, and gives its text. */
export async function done(project: Project, tool: string, args: object): Promise<string> {
  const { ok, text } = await project.run(tool, args);
  assert.ok(ok, text);
  return text;
}

/** Runs a tool that must fail, and gives its message. */
export async function refusal(project: Project, tool: string, args: object): Promise<string> {
  const { ok, text } = await project.run(tool, args);
  assert.equal(ok, false, text);
  return text;
}

/** Compares rows, with numbers to 12 digits. */
export function assertClose(actual: Cell[][], expected: Cell[][]): void {
  const rounded = (rows: Cell[][]): Cell[][] =>
    rows.map((row) => row.map((cell) => (typeof cell === 'number' ? Number(cell.toPrecision(12)) : cell)));
  assert.deepEqual(rounded(actual), rounded(expected));
}

export function lines(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
}
