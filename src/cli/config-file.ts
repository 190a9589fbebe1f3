import { readFile } from 'node:fs/promises';
import { messageOf } from '../core/errors.js';
import { settingsSchema } from '../workspace/settings.js';
import { decodeText } from '../workspace/text/encoding.js';
import { UsageError } from './arguments.js';

type Values = Record<string, unknown>;

const STRING = /"(?:[^"\\]|\\.)*"/.source;
const COMMENT = new RegExp(`(${STRING})|//[^\\r\\n]*|/\\*[^]*?\\*/`, 'g');
const TRAILING_COMMA = new RegExp(`(${STRING})|,(?=\\s*[}\\]])`, 'g');

/** Reads Tiller's settings from a file such as the editor's own settings.json, comments and all. */
export async function readConfigFile(file: string): Promise<Values> {
  try {
    const { text = '' } = (await decodeText(await readFile(file))) ?? {};
    const json: unknown = JSON.parse(text.replace(COMMENT, '$1').replace(TRAILING_COMMA, '$1'));
    if (!isObject(json)) throw new Error('It must hold one JSON object.');
    return tillerSettings(json);
  } catch (error) {
    throw new UsageError(`The config file ${file} cannot be used. ${messageOf(error)}`);
  }
}

function tillerSettings({ tiller, ...flat }: Values): Values {
  const nested = Object.entries(isObject(tiller) ? tiller : {}).map(
    ([key, value]) => [`tiller.${key}`, value] as const,
  );
  const settings: Values = {};
  for (const [key, value] of [...nested, ...Object.entries(flat)]) {
    const [name = '', ...inner] = key.replace(/^tiller\./, '').split('.');
    if (Object.hasOwn(settingsSchema.shape, name)) settings[name] = withValue(settings[name], inner, value);
    // A misspelt deny rule must not pass for no rule.
    else if (key.startsWith('tiller.')) throw new Error(`There is no setting ${key}.`);
  }
  return settings;
}

function withValue(holder: unknown, [key, ...inner]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const fields = isObject(holder) ? holder : {};
  return { ...fields, [key]: withValue(fields[key], inner, value) };
}

function isObject(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
