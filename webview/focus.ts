import { useEffect } from 'preact/hooks';
import type { Page } from './state/page.js';

/**
 * Gives the text box the focus when nothing else has it: when VS Code focuses the view, and when a control that
 * was used goes away, as a card's buttons do once they are answered.
 */
export function useFocusKeeping({ draft }: Page): void {
  useEffect(() => {
    let focused: Element | undefined;
    const listening = new AbortController();
    const focusIfFree = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) draft.focusRequests.value++;
    };
    // With the pointer over the view it is a click, which may be the start of a selection.
    window.addEventListener('focus', () => document.body.matches(':hover') || focusIfFree(), listening);
    document.addEventListener('focusin', ({ target }) => (focused = target as Element), listening);
    const removals = new MutationObserver(() => {
      if (!focused || focused.isConnected) return;
      focused = undefined;
      focusIfFree();
    });
    removals.observe(document.body, { childList: true, subtree: true });
    return () => {
      listening.abort();
      removals.disconnect();
    };
  }, []);
}
