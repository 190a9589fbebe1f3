import type { JSX } from 'preact';

/** `fromEnd` keeps the last lines in view as more arrive, until the user scrolls. */
export function Output({ text, fromEnd }: { text: string; fromEnd: boolean }): JSX.Element {
  return (
    <div class={fromEnd ? 'output from-end' : 'output'} tabIndex={0} aria-live="off">
      <pre>{text.trimEnd()}</pre>
    </div>
  );
}
