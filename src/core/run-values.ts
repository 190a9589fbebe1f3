import type { RunValues } from './run-context.js';

export function runValues(
  current: () => ReadonlyMap<string, unknown>,
  store: (key: string, value: unknown) => void,
): RunValues {
  return {
    get: (key) => structuredClone(current().get(key)),
    set: (key, value) => store(key, asJson(key, value)),
    delete: (key) => store(key, undefined),
    all: () => structuredClone(Object.fromEntries(current())),
  };
}

/** A copy of the value. Throws unless JSON would give the same value back after a resume. */
export function asJson(key: string, value: unknown): unknown {
  const fault = firstFault(value, []);
  if (!fault) return JSON.parse(JSON.stringify(value));
  throw new TypeError(
    `The run value "${key}" holds ${fault}. Use only strings, finite numbers, booleans, null, arrays and plain objects.`,
  );
}

function firstFault(value: unknown, ancestors: unknown[]): string | undefined {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (typeof value !== 'object') return value === undefined ? 'undefined' : `a ${typeof value}`;
  if (ancestors.includes(value)) return 'a cycle';
  const prototype: unknown = Object.getPrototypeOf(value);
  if (!Array.isArray(value) && prototype && Object.getPrototypeOf(prototype))
    return `a ${value.constructor.name}`;
  const children = Array.isArray(value) ? value : Object.values(value).filter((child) => child !== undefined);
  for (const child of children) {
    const fault = firstFault(child, [...ancestors, value]);
    if (fault) return fault;
  }
  return undefined;
}
