export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Interpolates between the two nearest values. Of none, it is NaN. */
export function percentile(values: number[], percent: number): number {
  const sorted = Float64Array.from(values).toSorted();
  const place = ((sorted.length - 1) * percent) / 100;
  const [below = NaN, above = NaN] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export function median(values: number[]): number {
  return percentile(values, 50);
}

/** With as many decimals as suit a figure of this `size`. */
export function figure(value: number, size = value): string {
  return value.toFixed(Math.abs(size) < 1 ? 2 : Math.abs(size) < 100 ? 1 : 0);
}

/** The median, then the lowest and the highest. */
export function spread(values: number[]): string {
  const middle = median(values);
  const [low, high] = [Math.min(...values), Math.max(...values)].map((end) => figure(end, middle));
  return values.length === 1 ? figure(middle) : `${figure(middle)} (${low}–${high})`;
}
