import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const ROOT = path.dirname(import.meta.dirname);
const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(path.join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => path.join(ROOT, folder, name)),
);

function anchorsOf(page: string): string[] {
  const headings = readFileSync(page, 'utf8').match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

describe('the docs', () => {
  it('list the tools as they are', () => {
    execFileSync(process.execPath, [path.join(ROOT, 'scripts/tool-reference.mjs'), '--check']);
  });

  it('link only to files and headings that exist', () => {
    const broken = PAGES.flatMap((page) => {
      const prose = readFileSync(page, 'utf8').replace(/```[^]*?```|`[^`\n]*`/g, '');
      return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
        ([link, file, anchor]) => {
          const target = file ? path.resolve(path.dirname(page), file) : page;
          const works = existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
          return works ? [] : `${path.basename(page)}: ${link}`;
        },
      );
    });
    assert.deepEqual(broken, []);
  });
});
