// How well retrieval finds, how it scales, and what one changed file costs. All through the real tools.
//
// Finding: the reference docs and lib/ of one release of Fastify, from npm, with the local model. A model wrote
// the questions for evenly spaced passages, and labelled each with a file and a phrase. A question is answered if
// one of five hits is from that file and holds that phrase; another passage that would also do counts as a miss.
// The ranking may be tuned on the even questions only, so the odd ones are also reported apart.
//
// Scale: that corpus's words, shuffled into 10,000 and 100,000 passages, with made-up vectors of the model's size
// from a loopback endpoint. Searches alternate between the two. Memory is read from /proc, so it needs Linux.
import { finding } from './retrieval/finding.js';
import { scaling } from './retrieval/scaling.js';
import type { Row } from './support/figures.js';

export default async function retrieval(): Promise<Row[]> {
  const { rows, modelMb } = await finding();
  return [...rows, ...(await scaling(modelMb))];
}
