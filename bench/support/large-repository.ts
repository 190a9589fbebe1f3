import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { median } from './figures.js';

/** 50,000 source files of about 2 KB, 20 to a folder. One in a thousand mentions `legacyHandler`. */
export function fillLargeRepository(root: string): void {
  writeFileSync(path.join(root, '.gitignore'), 'node_modules/\ndist/\ncoverage/\n*.log\n*.tmp\n.cache\n');
  for (let index = 0; index < 50_000; index++) {
    const folder = path.join(
      root,
      `package${Math.floor(index / 1000)}`,
      `module${Math.floor(index / 20) % 50}`,
    );
    if (index % 20 === 0) mkdirSync(folder, { recursive: true });
    const lines = Array.from(
      { length: 40 },
      (_, line) => `export const value${line} = compute(${index}, 'item${line}');\n`,
    );
    writeFileSync(
      path.join(folder, `file${index}.ts`),
      lines.join('') + (index % 1000 === 0 ? 'legacyHandler();\n' : ''),
    );
  }
}

/** The median of each measure. They take turns, so that a busy moment weighs on all of them. */
export async function medians<Name extends string>(
  rounds: number,
  measures: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const names = Object.keys(measures) as Name[];
  const samples = names.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, name] of names.entries()) samples[index]!.push(await measures[name]());
  }
  return Object.fromEntries(names.map((name, index) => [name, median(samples[index]!)])) as Record<
    Name,
    number
  >;
}
