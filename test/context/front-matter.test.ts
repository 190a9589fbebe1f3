import assert from 'node:assert/strict';
import { parseFrontMatter } from '../../src/context/front-matter.js';

describe('parseFrontMatter', () => {
  it('reads a header saved on Windows, and leaves later rules in the body', async () => {
    assert.deepEqual(
      await parseFrontMatter('\ufeff--- \r\nname: a\r\ntools: [x, y]\r\n---\r\nOne\r\n---\r\nTwo\r\n'),
      {
        data: { name: 'a', tools: ['x', 'y'] },
        body: 'One\n---\nTwo',
      },
    );
  });

  it('takes text with no header, or an empty one, as all body', async () => {
    for (const text of ['Body', '---\n---\nBody'])
      assert.deepEqual(await parseFrontMatter(text), { data: {}, body: 'Body' });
  });

  it('accepts an unquoted colon in a value', async () => {
    const { data } = await parseFrontMatter('---\ndescription: Use when: the user says "PDF"\n---');
    assert.equal(data.description, 'Use when: the user says "PDF"');
  });

  it('accepts the no-break spaces of a header copied from a web page', async () => {
    assert.deepEqual((await parseFrontMatter('---\nname:\u00a0a\nmodel:\u00a0b\n---')).data, {
      name: 'a',
      model: 'b',
    });
  });

  it('says what is wrong with a damaged header', async () => {
    await assert.rejects(parseFrontMatter('---\nname: a\nBody'), /no closing ---/);
    await assert.rejects(parseFrontMatter('---\n- a\n---'), /"key: value"/);
    await assert.rejects(parseFrontMatter('---\nname: a\nname: b\n---'), /not valid YAML.*line 3/);
  });
});
