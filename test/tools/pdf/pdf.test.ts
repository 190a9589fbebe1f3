import assert from 'node:assert/strict';
import { drawnPdf, paperPdf, paragraph, picture, pngOf, savedAs, table } from '../../support/documents.js';
import { projectWith } from '../../support/project.js';

const sentences = (count: number): string[] =>
  Array.from(
    { length: count },
    (_, at) => `Observation ${at} characterizes the internationalization of efficient workflows.`,
  );
const flat = (text: string): string => text.replace(/\s+/g, ' ');
const draw = (x: number, y: number, text: string): string => `BT /F1 10 Tf ${x} ${y} Td (${text}) Tj ET`;

async function extract(bytes: Uint8Array | string, pages?: unknown): Promise<{ ok?: boolean; text: string }> {
  return (await projectWith({ 'a.pdf': bytes })).run('pdf_extract', { path: 'a.pdf', pages });
}

describe('PDF tools', () => {
  let paper: Buffer;
  before(async function () {
    this.timeout(900_000);
    paper = await paperPdf('Sparse Routing', [
      String.raw`\section{Introduction} Routing is hard.`,
      String.raw`\section{Method}\subsection{Gates} We use top-two gates.`,
      String.raw`\section{Results} Latency falls by half.`,
    ]);
    await savedAs('pdf', paragraph('Installs LibreOffice.'));
  });

  it('reads the pages asked for, and says how to cite them', async () => {
    const project = await projectWith({ 'my papers/a (1).pdf': paper });
    const { text, view } = await project.run('pdf_extract', { path: 'my papers/a (1).pdf', pages: '2-' });
    assert.match(text, /--- Page 2 ---\n2\s+Method[^]*top-two gates[^]*--- Page 3 ---[^]*Latency falls/);
    assert.doesNotMatch(text, /Routing is hard/);
    assert.ok(text.includes('(my%20papers/a%20%281%29.pdf#page=2)'));
    assert.deepEqual(view?.kind === 'locations' && view.locations.map(({ page }) => page), [2, 3]);
  });

  it('is what read_file hands over to, and puts accents back on their letters', async () => {
    const { text } = await (await projectWith({ 'A.PDF': paper })).run('read_file', { path: 'A.PDF' });
    assert.match(text, /Jürgen Müller\s+Renée Dupont/);
  });

  it('gives the title, page count and outline', async () => {
    const { text } = await (await projectWith({ 'a.pdf': paper })).run('pdf_info', { path: 'a.pdf' });
    assert.match(text, /Pages: 3\nTitle: Sparse Routing/);
    assert.match(text, /Method \(page 2\)\n {2}Gates \(page 2\)\nResults \(page 3\)/);
  });

  it('reads two columns of pdfLaTeX in order, with hyphenated words mended', async () => {
    const { text } = await extract(await paperPdf('Columns', [sentences(40).join(' ')], 'twocolumn'), 1);
    assert.ok(flat(text).includes(sentences(40).join(' ')), text);
  });

  it('reads two columns of LibreOffice in order, and keeps the rows of a table', async () => {
    const columns = `<text:section text:style-name="Columns" text:name="s">${paragraph(sentences(16).join(' '))}</text:section>`;
    const rows = table([
      ['Model', 'Score', 'Remark'],
      ['Small', '71.5', 'It is quick, but it loses the thread of a long document.'],
      ['Large', '80.2', 'Slow'],
    ]);
    const { text } = await extract(await savedAs('pdf', paragraph('Title') + columns + rows));
    assert.ok(flat(text).includes(`Title ${sentences(16).join(' ')}`), text);
    assert.match(
      text,
      /Small\t71\.5\tIt is quick, but it loses the\s+thread\s+of\s+a\s+long\s+document\.\s+Large\t80\.2\tSlow/,
    );
  });

  const left = Array.from({ length: 6 }, (_, row) => `left column line ${row} with some more words`);
  const right = left.map((line) => line.replace('left', 'right'));
  const leftDrawn = left.map((line, row) => draw(60, 700 - row * 12, line));
  const rightDrawn = right.map((line, row) => draw(320, 700 - row * 12, line));
  for (const [order, lines] of Object.entries({
    'row by row': leftDrawn.flatMap((line, row) => [line, rightDrawn[row]]),
    'right first': [...rightDrawn, ...leftDrawn],
  })) {
    it(`reads columns that were drawn ${order}`, async () => {
      const stamp = 'BT /F1 10 Tf 0 1 -1 0 30 300 Tm (stamp) Tj ET';
      const { text } = await extract(
        drawnPdf([stamp, ...lines, draw(230, 740, 'A title across both of the columns')].join('\n')),
      );
      assert.ok(
        flat(text).endsWith(['A title across both of the columns', ...left, ...right, 'stamp'].join(' ')),
        text,
      );
    });
  }

  it('puts the values of a filled form beside their labels', async () => {
    const { text } = await extract(
      drawnPdf(
        [draw(60, 700, 'Name'), draw(60, 500, 'Town'), draw(200, 700, 'Ada'), draw(200, 500, 'Lyon')].join(
          '\n',
        ),
      ),
    );
    assert.match(text, /Name\tAda\s+Town\tLyon/);
  });

  it('reads Chinese across line ends, and in a font that is not embedded', async () => {
    const chinese = '稀疏注意力机制可以显著降低长文本推理的显存占用'.repeat(6);
    assert.ok((await extract(await savedAs('pdf', paragraph(chinese)))).text.includes(chinese));
    const codes = Buffer.from('中文检索', 'utf16le').swap16().toString('hex');
    assert.match((await extract(drawnPdf(`BT /F2 12 Tf 60 700 Td <${codes}> Tj ET`))).text, /中文检索/);
  });

  it('cuts a long file at a page, and says how to go on', async () => {
    const { text } = await extract(await paperPdf('Long', Array(12).fill(sentences(40).join(' '))));
    const [, next] = /call pdf_extract with pages "(\d+)-13"/.exec(text) ?? [];
    assert.equal(text.match(/--- Page \d+/g)?.at(-1), `--- Page ${Number(next) - 1}`, text.slice(-200));
  });

  it('says which pages are scans', async () => {
    const mixed = await savedAs(
      'pdf',
      paragraph('A cover letter.') + paragraph(picture(pngOf(8, 8)), 'NewPage'),
    );
    assert.match((await extract(mixed)).text, /A cover letter[^]*Page 2 ---\n\[No text: this page is a scan/);
    const scan = await extract(mixed, [2]);
    assert.equal(scan.ok, false);
    assert.match(scan.text, /it is a scan.*OCR/);
  });

  it('names the cause when it cannot read a file', async () => {
    const options =
      '{"EncryptFile":{"type":"boolean","value":"true"},"DocumentOpenPassword":{"type":"string","value":"x"}}';
    const cases: [Uint8Array | string, RegExp, unknown?][] = [
      [await savedAs(`pdf:writer_pdf_Export:${options}`, paragraph('Secret')), /locked.*password/],
      [paper.subarray(0, paper.length / 2), /truncated/],
      ['<!DOCTYPE html><title>Sign in</title>', /not a PDF: it is an HTML page/],
      [await savedAs('docx', paragraph('Word')), /not a PDF.*word_read/],
      ['', /is empty/],
      [paper, /no page 9: the PDF has 3 pages/, '9'],
      [paper, /not a page range/, '3-1'],
      [paper, /not a page range/, 0],
    ];
    const project = await projectWith(Object.fromEntries(cases.map(([bytes], at) => [`${at}.pdf`, bytes])));
    for (const [at, [, cause, pages]] of cases.entries()) {
      const { ok, text } = await project.run('pdf_extract', { path: `${at}.pdf`, pages });
      assert.equal(ok, false);
      assert.match(text, cause);
    }
  });
});
