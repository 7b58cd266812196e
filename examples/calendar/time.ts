/** A date is `2023-11-30`, and a time of day is in minutes. There are no time zones. */

const DAY_MS = 86_400_000;
export const [OPENING, CLOSING] = [9 * 60, 18 * 60];

export const addDays = (date: string, days: number): string =>
  new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);

export const daysBetween = (from: string, to: string): number => (Date.parse(to) - Date.parse(from)) / DAY_MS;

const named = (options: Intl.DateTimeFormatOptions): ((date: string) => string) => {
  const format = new Intl.DateTimeFormat('en-US', { ...options, timeZone: 'UTC' });
  return (date) => format.format(new Date(date));
};
export const weekdayOf = named({ weekday: 'long' });
export const monthOf = named({ month: 'long' });
export const dayOf = (date: string): number => Number(date.slice(8, 10));

const twoDigits = (value: number): string => String(value).padStart(2, '0');
export const clock = (minutes: number): string => `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}`;
export const minutesOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5));
export const timestamp = (date: string, minutes: number): string => `${date} ${clock(minutes)}:00`;
