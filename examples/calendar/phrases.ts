/** The parts of a request, each with what it means. */

import { pick, type Random, randomInt } from '@temperkit/core';
import { expand } from './grammar.ts';
import type { Day } from './intent.ts';
import { addDays, clock, dayOf, monthOf, weekdayOf } from './time.ts';
import { DAYS_AHEAD } from './world.ts';

export type Said<T> = [meaning: T, text: string];

const ORDINALS = new Intl.PluralRules('en', { type: 'ordinal' });
const ENDINGS: Record<string, string> = { one: 'st', two: 'nd', few: 'rd' };

/** A weekday is the next one after today. */
export function drawDay(today: string, relativeShare: number, random: Random): Said<Day> {
  const isRelative = random() < relativeShare;
  const days = randomInt(random, 1, isRelative ? 7 : DAYS_AHEAD);
  const date = addDays(today, days);
  const day = String(dayOf(date));
  const nth = day + (ENDINGS[ORDINALS.select(dayOf(date))] ?? 'th');
  const slots = { weekday: weekdayOf(date), month: monthOf(date), short: monthOf(date).slice(0, 3), day, nth, date };
  const relative = days === 1 && random() < 0.5 ? 'tomorrow' : '{on|on|on|on|this coming|next} $weekday';
  const absolute =
    random() < 0.7 ? 'on $month $day' : 'on {$month $nth|$day $month|the $nth of $month|$short $day|$date}';
  return [{ date, isRelative }, expand(isRelative ? relative : absolute, random, slots)];
}

/** In working hours, so that 3 is in the afternoon. */
export function drawTime(random: Random): Said<number> {
  const minutes = 30 * randomInt(random, 18, 35);
  const hour = Math.floor(minutes / 60);
  const plain = `${((hour - 1) % 12) + 1}${minutes % 60 ? ':30' : ''}`;
  const half = hour < 12 ? 'am' : 'pm';
  return [minutes, random() < 0.65 ? plain : pick([plain + half, `${plain} ${half}`, clock(minutes)], random)];
}

/** As in "a 2 hour event", and as in "by 2 hours". */
const SPANS: [minutes: number, length: string, span: string][] = [
  [30, '{30 minute|30 minute|30-minute|half-hour}', '{30 minutes|30 minutes|half an hour|30 mins}'],
  [60, '{1 hour|1 hour|one-hour|60 minute}', '{1 hour|1 hours|an hour|60 minutes}'],
  [90, '{1.5 hour|1.5 hour|90 minute|90-minute}', '{1.5 hours|1.5 hours|90 minutes|an hour and a half}'],
  [120, '{2 hour|2 hour|two-hour|120 minute}', '{2 hours|2 hours|two hours|120 minutes}'],
];
const RARE_SPANS: typeof SPANS = [
  [15, '15 minute', '15 minutes'],
  [45, '45 minute', '45 minutes'],
  [150, '2.5 hour', '2.5 hours'],
  [180, '3 hour', '{3|three} hours'],
];

export function drawSpan(random: Random): { minutes: number; length: string; span: string } {
  const [minutes, length, span] = pick(random() < 0.88 ? SPANS : RARE_SPANS, random);
  return { minutes, length: expand(length, random), span: expand(span, random) };
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const personIn = (email: string, random: Random): string =>
  (random() < 0.6 ? String : capitalized)(email.slice(0, email.indexOf('.')));

export const quoted = (title: string, share: number, random: Random): string =>
  random() < share ? pick([`'${title}'`, `'${title}'`, `"${title}"`], random) : title;
