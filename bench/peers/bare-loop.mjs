import { readFileSync } from 'node:fs';
import OpenAI from 'openai';

const [baseURL, recording] = process.argv.slice(2);
const body = JSON.parse(readFileSync(recording, 'utf8'));
const client = new OpenAI({ baseURL, apiKey: 'unused' });

for (let length = 2; length <= body.messages.length; length += 2) {
  const stream = await client.chat.completions.create({ ...body, messages: body.messages.slice(0, length) });
  for await (const chunk of stream) void chunk;
}
