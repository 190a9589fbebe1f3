import * as z from 'zod';

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A field that a server may leave out, set to null or fill with something else; each reads as absent. */
export function lenient<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodCatch<z.ZodType<T | undefined>>> {
  return (schema as z.ZodType<T | undefined>).catch(undefined).optional();
}

export const maybeText = lenient(z.string());
export const maybeNumber = lenient(z.number());
export const maybeObject = lenient(z.custom<JsonObject>(isObject));
