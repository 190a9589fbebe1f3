import type { Chat } from '../chat/api.js';
import { describeTasks } from '../planning/task-graph.js';
import type { Reply, TranscriptItem } from '../protocol/transcript.js';
import type { Terminal } from './terminal.js';

const REMEDIES = ['retry', 'skip', 'replan', 'finish'] as const;

/** Answers the chat's questions and plans from the terminal, or as the flags say where there is none. */
export function answerPrompts(chat: Chat, terminal: Terminal, acceptsPlan: boolean): void {
  const asked = new WeakSet<TranscriptItem>();
  chat.onChange((change) => {
    if (change !== 'status' || !chat.status().waiting) return;
    for (const item of chat.items.filter((each) => waits(each) && !asked.has(each))) {
      asked.add(item);
      replyTo(item, terminal, acceptsPlan)
        .then((reply) => chat.reply(item.id, reply))
        .catch(() => chat.stop());
    }
  });
}

function waits(item: TranscriptItem): boolean {
  return item.kind === 'plan'
    ? item.status === 'proposed' || item.status === 'failed'
    : item.kind === 'question' && item.waiting;
}

async function replyTo(item: TranscriptItem, terminal: Terminal, acceptsPlan: boolean): Promise<Reply> {
  if (item.kind === 'question') {
    const answer = await terminal.ask(
      [item.question, ...item.options.map((option, index) => `${index + 1}: ${option}`)].join('\n'),
    );
    return { kind: 'answer', text: item.options[Number(answer) - 1] ?? answer };
  }
  if (item.kind !== 'plan') throw new Error('Only questions and plans wait for a reply.');
  const ask = async (question: string): Promise<string> =>
    terminal.canAsk && !acceptsPlan ? terminal.ask(`${describeTasks(item.tasks)}\n\n${question}`) : '';
  if (item.status === 'failed') {
    const answer = await ask(`A task failed. ${REMEDIES.join(', ')}?`);
    return { kind: 'after_failure', action: REMEDIES.find((action) => action === answer) ?? 'finish' };
  }
  const answer = await ask('Accept the plan? [y, n, or what to change]');
  if (acceptsPlan || /^y(es)?$/i.test(answer)) return { kind: 'accept_plan' };
  return { kind: 'reject_plan', feedback: /^no?$/i.test(answer) ? '' : answer };
}
