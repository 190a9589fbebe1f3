import { parse, View } from 'vega';
import { expressionInterpreter } from 'vega-interpreter';
import { compile, type TopLevelSpec } from 'vega-lite';
import { themeConfig } from './theme.js';
import { tooltipIn } from './tooltip.js';

/** Draws a chart to fill `frame`, and again when its size or the theme changes. Returns what ends that. */
export function showChart(
  frame: HTMLElement,
  spec: Record<string, unknown>,
  onError: (error: unknown) => void,
): () => void {
  const container = frame.appendChild(document.createElement('div'));
  const tooltip = tooltipIn(frame);
  let view: View | undefined;
  let waiting = 0;
  const draw = async (): Promise<void> => {
    const { clientWidth: width, clientHeight: height } = frame;
    if (width === 0) return;
    view?.finalize();
    const sized = {
      ...spec,
      width,
      height,
      autosize: { type: 'fit', contains: 'padding' },
      config: themeConfig(width),
    };
    // The page's policy forbids generated code, so expressions are interpreted.
    const runtime = parse(compile(structuredClone(sized) as TopLevelSpec).spec, undefined, { ast: true });
    view = new View(runtime, {
      expr: expressionInterpreter,
      renderer: 'svg',
      container,
      hover: true,
      tooltip,
    });
    await view.runAsync();
  };
  const redraw = (): void => {
    cancelAnimationFrame(waiting);
    waiting = requestAnimationFrame(() => void draw().catch(onError));
  };
  const observers = [new ResizeObserver(redraw), new MutationObserver(redraw)] as const;
  observers[0].observe(frame);
  // The editor sets a theme's colours as variables on the root.
  observers[1].observe(document.documentElement, { attributeFilter: ['style'] });
  return () => {
    for (const observer of observers) observer.disconnect();
    cancelAnimationFrame(waiting);
    view?.finalize();
    frame.replaceChildren();
  };
}
