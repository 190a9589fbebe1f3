import type { JsonSchema } from '../core/model.js';
import { isObject } from '../core/json.js';

/** A schema that refers to itself is spelled out this many times. */
const MAX_REPEATS = 2;

/**
 * The schema in the keywords that every provider takes: type, description, properties, required, items and an enum
 * of strings. The tool manager checks arguments against the whole one.
 */
export function portableSchema(root: JsonSchema, singleTypes = false): JsonSchema {
  function reduce(schema: unknown, refs: string[]): JsonSchema {
    if (!isObject(schema)) return {};
    const { $ref, anyOf, oneOf, allOf, ...own } = schema;
    if (typeof $ref === 'string') {
      if (refs.filter((ref) => ref === $ref).length >= MAX_REPEATS) return { type: 'object' };
      return reduce({ ...resolve(root, $ref), ...own, anyOf, oneOf, allOf }, [...refs, $ref]);
    }
    const each = (list: unknown): JsonSchema[] =>
      Array.isArray(list) ? list.map((item) => reduce(item, refs)) : [];
    const variants = each(anyOf ?? oneOf).filter(({ type }) => type !== 'null');
    const parts = [...each(allOf), ...(variants.length > 0 ? [either(variants)] : []), keywords(own, refs)];
    return settleType(parts.reduce(both));
  }

  function keywords(schema: JsonSchema, refs: string[]): JsonSchema {
    const { type, description, properties, required, items, prefixItems } = schema;
    const values = 'const' in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : [];
    const choices = values.filter((value) => value !== null);
    const ofStrings = choices.length > 0 && choices.every((value) => typeof value === 'string');
    const itemSchemas = [prefixItems, items].flat().filter(isObject);
    return defined({
      type: type ?? (ofStrings ? 'string' : undefined),
      description:
        ofStrings || choices.length === 0
          ? description
          : `${description ?? ''} (${choices.join(', ')})`.trim(),
      enum: ofStrings ? choices : undefined,
      properties: isObject(properties)
        ? Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, reduce(value, refs)]))
        : undefined,
      required: Array.isArray(required) && required.length > 0 ? required : undefined,
      items:
        itemSchemas.length > 0
          ? settleType(either(itemSchemas.map((item) => reduce(item, refs))))
          : undefined,
    });
  }

  function settleType(schema: JsonSchema): JsonSchema {
    const all = [...new Set([schema.type ?? []].flat())];
    const types = all.length > 1 ? all.filter((type) => type !== 'null') : all;
    const type = types.length > 1 && !singleTypes ? types : types.includes('string') ? 'string' : types[0];
    const isList = [type].flat().includes('array');
    return defined({ ...schema, type, items: isList ? (schema.items ?? {}) : undefined });
  }

  return { type: 'object', properties: {}, ...reduce(root, []) };
}

/** One schema that takes whatever any of the variants takes. */
function either(variants: JsonSchema[]): JsonSchema {
  if (variants.length === 1) return variants[0]!;
  const having = (key: string): unknown[] => variants.map((variant) => variant[key]).filter(Boolean);
  const all = (key: string): unknown[] | undefined =>
    having(key).length === variants.length ? [...new Set(having(key).flat())] : undefined;
  const objects = having('properties') as Record<string, JsonSchema>[];
  const names = [...new Set(objects.flatMap(Object.keys))];
  const required = all('required')?.filter((name) =>
    having('required').every((list) => (list as unknown[]).includes(name)),
  );
  const types = all('type');
  return defined({
    type: types?.length === 1 ? types[0] : types,
    description: having('description')[0],
    enum: all('enum'),
    properties: names.length
      ? Object.fromEntries(
          names.map((name) => [name, either(objects.map((object) => object[name]).filter(isObject))]),
        )
      : undefined,
    required: required?.length ? required : undefined,
    items: having('items').length > 0 ? either(having('items') as JsonSchema[]) : undefined,
  });
}

function both(first: JsonSchema, second: JsonSchema): JsonSchema {
  const joined = { ...first, ...second };
  if (isObject(first.properties) && isObject(second.properties))
    joined.properties = { ...first.properties, ...second.properties };
  if (Array.isArray(first.required) && Array.isArray(second.required))
    joined.required = [...new Set([...first.required, ...second.required])];
  return joined;
}

function resolve(root: JsonSchema, ref: string): JsonSchema {
  const steps = ref.split('/').slice(1);
  const found = steps.reduce<unknown>((node, step) => (isObject(node) ? node[step] : undefined), root);
  return isObject(found) ? found : {};
}

function defined(schema: JsonSchema): JsonSchema {
  return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
}
