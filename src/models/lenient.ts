import * as z from 'zod';
import { isObject, type JsonObject } from '../core/json.js';

/** A field that a server may leave out, set to null or fill with something else; each reads as absent. */
export function lenient<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodCatch<z.ZodType<T | undefined>>> {
  return (schema as z.ZodType<T | undefined>).catch(undefined).optional();
}

export const maybeText = lenient(z.string());
export const maybeNumber = lenient(z.number());
export const maybeObject = lenient(z.custom<JsonObject>(isObject));
