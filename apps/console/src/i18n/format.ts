import { language } from './language.ts';

const numbers = new Intl.NumberFormat(language);
const moments = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'medium' });
const distances = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
const SECONDS_IN = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3600, minute: 60 };

export const formatNumber = (value: number): string => numbers.format(value);
export const formatMoment = (moment: Date): string => moments.format(moment);

export function formatDistance(moment: Date): string {
  const seconds = (moment.getTime() - Date.now()) / 1000;
  const [unit, size] =
    Object.entries(SECONDS_IN).find(([, each]) => Math.abs(seconds) >= each) ?? [];
  return size
    ? distances.format(Math.round(seconds / size), unit as 'day')
    : distances.format(0, 'second');
}

export function formatDuration(ms: number): string {
  const [value, unit] = ms < 1000 ? [ms, 'millisecond'] : [ms / 1000, 'second'];
  return value.toLocaleString(language, { style: 'unit', unit, maximumSignificantDigits: 3 });
}
