import path from 'node:path';
import type { Editor } from './editor.js';

/** An extension to install beside Tiller. */
export const ACTIVATION_PROBE = path.join(import.meta.dirname, 'activation-probe');

export interface Activation {
  ms: number;
  /** Node's names for the processes and connections that it started. */
  started: string[];
  /** The probe came too late to see it. */
  wasActive: boolean;
  /** The length of each file of dist/ that was loaded. */
  scripts: Record<string, number>;
}

export function activationOf(editor: Editor): Promise<Activation> {
  return editor.evaluate(
    async ({ extensions }) =>
      (await extensions.getExtension('tiller-tests.activation-probe')!.activate()).activation,
  );
}
