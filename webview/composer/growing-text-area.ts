import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** Keeps a text area as tall as its text, up to its `max-height`. */
export function useGrowingTextArea(
  text: string,
  { autofocus = false } = {},
): RefObject<HTMLTextAreaElement | null> {
  const ref = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    // Where the browser can, it does this itself, and on a change of width too.
    if (CSS.supports('field-sizing', 'content')) return;
    const { style } = ref.current!;
    style.height = 'auto';
    style.height = `${ref.current!.scrollHeight}px`;
  }, [text]);
  useLayoutEffect(() => void (autofocus && ref.current?.focus()), []);
  return ref;
}
