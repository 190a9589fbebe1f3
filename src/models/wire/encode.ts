import { byIdentity } from '../by-identity.js';
import { isObject, type JsonObject } from '../../core/json.js';

const COMMA = Buffer.from(',');
const encodeItem = byIdentity((item: object) => Buffer.from(JSON.stringify(item)));

/**
 * The bytes of `JSON.stringify(body)`. Each step sends the whole history again, so the objects in a body's lists are
 * encoded once and remembered; they must not change afterwards.
 */
export function encodeBody(body: JsonObject): Buffer {
  const pieces: Buffer[] = [];
  for (const [key, value] of Object.entries(body)) {
    if (value === undefined) continue;
    const head = `${pieces.length > 0 ? ',' : '{'}${JSON.stringify(key)}:`;
    if (Array.isArray(value) && value.length > 0 && value.every(isObject)) {
      pieces.push(Buffer.from(`${head}[`));
      for (const item of value) pieces.push(encodeItem(item), COMMA);
      pieces[pieces.length - 1] = Buffer.from(']');
    } else pieces.push(Buffer.from(head + JSON.stringify(value)));
  }
  return Buffer.concat([...pieces, Buffer.from('}')]);
}
