import type { TooltipHandler } from 'vega';

const GAP = 12;

/** A hover in the editor's style, inside `frame`. Values come from users' files, so they are only ever text. */
export function tooltipIn(frame: HTMLElement): TooltipHandler {
  const box = frame.appendChild(document.createElement('div'));
  box.className = 'chart-tooltip';
  box.role = 'tooltip';
  box.hidden = true;
  return (_handler, event, _item, value: Record<string, unknown> | undefined) => {
    box.hidden = !value;
    if (!value) return;
    box.textContent = Object.entries(value)
      .map(([name, shown]) => `${name}: ${String(shown)}`)
      .join('\n');
    const { left, top, width, height } = frame.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    const fitsBelow = y + GAP + box.offsetHeight < height;
    box.style.translate = `${Math.max(0, Math.min(x + GAP, width - box.offsetWidth))}px ${fitsBelow ? y + GAP : Math.max(0, y - GAP - box.offsetHeight)}px`;
  };
}
