// Runs one benchmark, and writes its rows to a file.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Row } from './figures.js';

const [file = '', output = ''] = process.argv.slice(2);
const benchmark = (await import(pathToFileURL(file).href)) as { default(): Promise<Row[]> };
writeFileSync(output, JSON.stringify(await benchmark.default()));
process.exit(0);
