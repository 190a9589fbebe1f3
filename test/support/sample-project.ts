import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { call, type ScriptedReply } from './scripted-server.js';

const FOLDER = path.join(import.meta.dirname, '../../examples/sample-project');

/** The project that `npm start` opens. One of its two tests fails. */
export const SAMPLE: Record<string, string> = Object.fromEntries(
  readdirSync(FOLDER, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .map((file) => [path.relative(FOLDER, file).replaceAll(path.sep, '/'), readFileSync(file, 'utf8')]),
);

export const CART = SAMPLE['src/cart.js']!;
export const FIXED_CART = CART.replace('item.cents, 0', 'item.cents * item.quantity, 0');

export function editCart(from: string, to: string, text?: string): ScriptedReply {
  return call('edit_file', { path: 'src/cart.js', edits: [{ old_text: from, new_text: to }] }, text);
}

export const FIX_CART = editCart('item.cents, 0', 'item.cents * item.quantity, 0');
