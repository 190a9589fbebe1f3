import assert from 'node:assert/strict';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { encodingIn, OutputDecoder } from '../../../src/engines/shell/output-decoder.js';
import { asPlainText, OutputWindow } from '../../../src/engines/shell/output-window.js';

describe('command output', () => {
  it('decodes UTF-8 and a code page in one stream, wherever the chunks part', () => {
    const bytes = Buffer.concat([
      Buffer.from('构建 😀\r\n'),
      iconv.encode('找不到文件\r\n', 'cp936'),
      Buffer.from('é done'),
    ]);
    for (let cut = 0; cut <= bytes.length; cut++) {
      const decoder = new OutputDecoder((line) => iconv.decode(line, 'cp936'));
      const text = decoder.write(bytes.subarray(0, cut)) + decoder.write(bytes.subarray(cut)) + decoder.end();
      assert.equal(text, '构建 😀\r\n找不到文件\r\né done', `cut at ${cut}`);
    }
  });

  it('keeps a character whole in a line of any length', () => {
    const bytes = Buffer.from('中'.repeat(5000));
    const decoder = new OutputDecoder();
    assert.equal(
      decoder.write(bytes.subarray(0, 9001)) + decoder.write(bytes.subarray(9001)),
      '中'.repeat(5000),
    );
  });

  it('reads the code page from chcp in any language, and the encoding from a locale', () => {
    const reports = [
      'Active code page: 437\r\n',
      'Aktive Codepage: 850.\r\n',
      '����ҳ: 936\r\n',
      'Active code page: 65001\r\n',
    ];
    assert.deepEqual(reports.map(encodingIn), ['cp437', 'cp850', 'cp936', undefined]);
    assert.deepEqual(['zh_CN.GBK', 'en_US.UTF-8', 'C', ''].map(encodingIn), [
      'GBK',
      undefined,
      undefined,
      undefined,
    ]);
  });

  it('drops colours, and all but the last state of a progress bar', () => {
    assert.equal(asPlainText('\x1b[31mred\x1b[0m\r\n10%\r50%\r100%\r\n\0done\n'), 'red\n100%\ndone');
  });

  it('keeps the same start and end however the text arrives', () => {
    const text = Array.from({ length: 9000 }, (_, line) => `line ${line}\n`).join('');
    fc.assert(
      fc.property(fc.integer({ min: 50, max: 100_000 }), (size) => {
        const window = new OutputWindow();
        for (let at = 0; at < text.length; at += size) window.add(text.slice(at, at + size));
        assert.match(
          window.text('See the file.'),
          /^line 0\n[^]+\nline 455\n\[\d+ characters cut\. See the file\.\]\nline \d{4}\n[^]+line 8999$/,
        );
      }),
      { seed: 1, numRuns: 20 },
    );
  });
});
