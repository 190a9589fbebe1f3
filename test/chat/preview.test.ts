import assert from 'node:assert/strict';
import { chatOn, itemsOf } from '../support/chat.js';

async function longChat() {
  const project = await chatOn(({ index }) => ({
    text: `Answer ${index}. ${'word '.repeat(1500)}`,
    chunkSize: 8000,
  }));
  for (let turn = 0; turn < 20; turn++) await project.say(`Question ${turn}`);
  return { ...project, preview: () => project.assistant.previewChat(project.chat.id) };
}

describe('the preview of a chat', () => {
  it('is the end of a long chat, item for item', async () => {
    const { chat, preview } = await longChat();
    const { items } = (await preview())!;
    assert.equal(items[0]!.kind, 'user');
    assert.ok(items.length < chat.items.length);
    assert.deepEqual(items, chat.items.slice(-items.length));
  });

  it('shows nothing that was rewound, however far back', async () => {
    const { chat, preview } = await longChat();
    await chat.restore(itemsOf('user', chat).at(-1)!.id, 'conversation');
    assert.deepEqual((await preview())!.items.slice(-3), chat.items.slice(-3));
    await chat.restore(itemsOf('user', chat)[1]!.id, 'conversation');
    assert.equal(await preview(), undefined);
  });

  it('is left out for a short or missing chat', async () => {
    const { chat, assistant, say } = await chatOn(['Hello.']);
    await say('Hi');
    assert.equal(await assistant.previewChat(chat.id), undefined);
    assert.equal(await assistant.previewChat('missing'), undefined);
  });
});
