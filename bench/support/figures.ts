/** A line of the table. One with no target only informs. */
export interface Row {
  measure: string;
  value: string | number;
  target?: string;
  met?: boolean;
  detail?: string;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

export function ratio(
  measure: string,
  [ours, theirs]: readonly [number, number],
  limit: number | undefined,
  unit: string,
): Row {
  const shown = (value: number): string =>
    `${value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`;
  return {
    measure,
    value: `${(ours / theirs).toFixed(2)} ×`,
    ...(limit !== undefined && { target: `at most ${limit} ×`, met: ours / theirs <= limit }),
    detail: `${shown(ours)} against ${shown(theirs)}`,
  };
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
