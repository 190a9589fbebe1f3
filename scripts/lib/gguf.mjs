// Converts a Llama-family model in safetensors to the GGUF file that llama.cpp loads, with no Python.
// It covers what the live tests' model needs: one file of bfloat16 weights and a byte-level BPE tokeniser.
import { readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';

const ALIGNMENT = 32;
const TENSOR = { float32: 0, bfloat16: 30 };
const VALUE = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const TOKEN = { normal: 1, control: 3 };

const TENSOR_NAMES = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  'model.layers': 'blk',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

/** `folder` holds config.json, tokenizer.json and model.safetensors. */
export async function convertToGguf(folder, target, { chatTemplate, preTokenizer }) {
  const json = async (name) => JSON.parse(await readFile(path.join(folder, name), 'utf8'));
  const config = await json('config.json');
  const metadata = Object.entries({
    ...architecture(config),
    ...vocabulary(await json('tokenizer.json'), config),
    'tokenizer.ggml.pre': value('string', preTokenizer),
    'tokenizer.chat_template': value('string', chatTemplate),
  });
  const tensors = tensorsOf(await readFile(path.join(folder, 'model.safetensors')), config);

  const head = [Buffer.from('GGUF'), uint32(3), uint64(tensors.length), uint64(metadata.length)];
  for (const [key, encoded] of metadata) head.push(string(key), encoded);
  let offset = 0;
  for (const { name, shape, type, data } of tensors) {
    head.push(
      string(name),
      uint32(shape.length),
      ...shape.toReversed().map(uint64),
      uint32(type),
      uint64(offset),
    );
    offset += data.length + padding(data).length;
  }
  const parts = [Buffer.concat(head), ...tensors.map(({ data }) => data)];
  await writeFile(
    `${target}.part`,
    parts.flatMap((part) => [part, padding(part)]),
  );
  await rename(`${target}.part`, target);
}

function architecture(config) {
  return {
    'general.architecture': value('string', 'llama'),
    'llama.block_count': value('uint32', config.num_hidden_layers),
    'llama.context_length': value('uint32', config.max_position_embeddings),
    'llama.embedding_length': value('uint32', config.hidden_size),
    'llama.feed_forward_length': value('uint32', config.intermediate_size),
    'llama.attention.head_count': value('uint32', config.num_attention_heads),
    'llama.attention.head_count_kv': value('uint32', config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': value('float32', config.rms_norm_eps),
    'llama.rope.freq_base': value('float32', config.rope_theta),
  };
}

function vocabulary({ model, added_tokens: added }, config) {
  const tokens = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const special = new Set(added.map(({ id }) => id));
  return {
    'tokenizer.ggml.model': value('string', 'gpt2'),
    'tokenizer.ggml.tokens': array('string', tokens),
    'tokenizer.ggml.token_type': array(
      'int32',
      tokens.map((_, id) => (special.has(id) ? TOKEN.control : TOKEN.normal)),
    ),
    'tokenizer.ggml.merges': array(
      'string',
      model.merges.map((merge) => [merge].flat().join(' ')),
    ),
    'tokenizer.ggml.bos_token_id': value('uint32', config.bos_token_id),
    'tokenizer.ggml.eos_token_id': value('uint32', config.eos_token_id),
  };
}

function tensorsOf(file, config) {
  const start = 8 + Number(file.readBigUInt64LE(0));
  const { __metadata__, ...index } = JSON.parse(file.toString('utf8', 8, start));
  const heads = { attn_q: config.num_attention_heads, attn_k: config.num_key_value_heads };
  return Object.entries(index).map(([original, { dtype, shape, data_offsets: range }]) => {
    if (dtype !== 'BF16') throw new Error(`${original} is ${dtype}, and only BF16 can be converted.`);
    const name = Object.entries(TENSOR_NAMES).reduce((text, [from, to]) => text.replace(from, to), original);
    const data = file.subarray(start + range[0], start + range[1]);
    if (shape.length === 1) return { name, shape, type: TENSOR.float32, data: widened(data) };
    const headCount = heads[name.split('.').at(-2)];
    return {
      name,
      shape,
      type: TENSOR.bfloat16,
      data: headCount ? interleaved(data, shape[0], headCount) : data,
    };
  });
}

/** A bfloat16 is the upper half of a float32. */
function widened(data) {
  const wide = Buffer.alloc(data.length * 2);
  for (let at = 0; at < data.length; at += 2) data.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
}

/** llama.cpp rotates neighbouring rows of a head, where Transformers rotates its two halves. */
function interleaved(data, rows, heads) {
  const [rowBytes, perHead] = [data.length / rows, rows / heads];
  const reordered = Array.from({ length: rows }, (_, row) => {
    const within = row % perHead;
    const source = row - within + (within % 2) * (perHead / 2) + (within >> 1);
    return data.subarray(source * rowBytes, (source + 1) * rowBytes);
  });
  return Buffer.concat(reordered);
}

const bytesOf = (typed) => Buffer.from(typed.buffer);
const uint32 = (number) => bytesOf(Uint32Array.of(number));
const uint64 = (number) => bytesOf(BigUint64Array.of(BigInt(number)));
const string = (text) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODE = { uint32, int32: uint32, float32: (number) => bytesOf(Float32Array.of(number)), string };
const value = (type, item) => Buffer.concat([uint32(VALUE[type]), ENCODE[type](item)]);
const array = (type, items) =>
  Buffer.concat([uint32(VALUE.array), uint32(VALUE[type]), uint64(items.length), ...items.map(ENCODE[type])]);
const padding = ({ length }) => Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
