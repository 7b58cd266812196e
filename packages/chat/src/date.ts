/** Some templates print today's date. A run must not change its prompts at midnight, so it names a day instead. */
import { InputError } from '@temperkit/core';

/** Llama 3's own fallback, which its template prints in place of today's date. */
export const FIXED_DATE = '26 Jul 2024';

function strftime(format: string, day: Date): string {
  const named = (options: Intl.DateTimeFormatOptions) => (): string => day.toLocaleString('en-US', options);
  const padded = (value: number) => (): string => String(value).padStart(2, '0');
  const fields: Record<string, () => string> = {
    Y: padded(day.getFullYear()),
    y: padded(day.getFullYear() % 100),
    m: padded(day.getMonth() + 1),
    d: padded(day.getDate()),
    H: padded(day.getHours()),
    M: padded(day.getMinutes()),
    S: padded(day.getSeconds()),
    b: named({ month: 'short' }),
    B: named({ month: 'long' }),
    a: named({ weekday: 'short' }),
    A: named({ weekday: 'long' }),
    '%': () => '%',
  };
  return format.replace(/%(.)/g, (whole, field: string) => fields[field]?.() ?? whole);
}

/** A template's `strftime_now`, on that day or else on the clock. */
export function clockAt(date: string | undefined): (format: string) => string {
  if (date === undefined) return (format) => strftime(format, new Date());
  const day = new Date(`${date}T00:00`);
  if (strftime('%Y-%m-%d', day) !== date) throw new InputError(`"date" is "${date}". Give a day such as 2026-01-31.`);
  return (format) => strftime(format, day);
}
