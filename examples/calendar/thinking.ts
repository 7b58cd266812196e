/**
 * What the demonstrations think. A small model misses a choice that is one token of a long call, such as first or last.
 * So it copies the words that decide, and converts them on the spot.
 */

import type { Action, Day, Intent, Selection } from './intent.ts';
import { addDays, clock, dayOf, daysBetween, monthOf, weekdayOf } from './time.ts';

export const spelled = (date: string): string => `${monthOf(date)} ${dayOf(date)}`;

function lengthOf(date: string): number {
  const next = addDays(date, 32 - dayOf(date));
  return dayOf(addDays(next, -dayOf(next)));
}

const monthLength = (date: string): string => `${monthOf(date)} has ${lengthOf(date)}`;

/** It cannot add days to a date, but it can count them off. */
export function countUpTo({ date, isRelative }: Day, today: string): string {
  const year = date.slice(0, 4) === today.slice(0, 4) ? '' : `${monthOf(date)} is in ${date.slice(0, 4)}`;
  if (!isRelative) return year;
  const days = Array.from({ length: daysBetween(today, date) + 1 }, (_, i) => addDays(today, i));
  const named = days.map((day) => `${weekdayOf(day)} ${spelled(day)}`);
  return `${monthLength(today)}: ${[...named, year].filter(Boolean).join(', ')}`;
}

function countBack(today: string, days: number): string {
  const [date, day] = [addDays(today, -days), dayOf(today)];
  const start = `${days} days before ${spelled(today)}`;
  if (days < day) return `${start}, same month, ${day}-${days}=${dayOf(date)}`;
  const borrowed = day + lengthOf(date);
  return `${start}, ${monthLength(date)}, ${lengthOf(date)}+${day}=${borrowed}, ${borrowed}-${days}=${dayOf(date)}`;
}

/** Hours and minutes apart, and then the carry. */
export function addTime(start: number, minutes: number): string {
  const [sign, by] = [minutes < 0 ? '-' : '+', Math.abs(minutes)];
  const total = (a: number, b: number): number => a + Math.sign(minutes) * b;
  const [hours, past] = [
    [Math.floor(start / 60), Math.floor(by / 60)],
    [start % 60, by % 60],
  ] as const;
  const sums = [hours, past].map(([a, b]) => `${a}${sign}${b}=${total(a, b)}`);
  const uncarried = total(...past) < 0 || total(...past) >= 60 ? `${total(...hours)}:${total(...past)}=` : '';
  return `${clock(start)}${sign}${clock(by)}, ${sums.join(', ')}, ${uncarried}${clock(start + minutes)}`;
}

export const aimOf = (intent: Action & { selection: Selection }): string =>
  `${intent.verb === 'shift' ? (intent.minutes < 0 ? 'earlier' : 'later') : intent.verb} ${intent.selection.which}`;

/** The first and the last minute of the part of a day that is meant. */
export const hoursOf = ({ before = 24 * 60, after = 0 }: Selection): string[] => [after, before - 1].map(clock);

function stepsOfChange(intent: Action & { selection: Selection }, today: string): (string | undefined)[] {
  const { day, before, after, said } = intent.selection;
  const bound = before ?? after;
  return [
    aimOf(intent),
    'minutes' in intent
      ? `${intent.said}=${intent.verb === 'resize' ? intent.minutes : clock(Math.abs(intent.minutes))}`
      : '',
    day && countUpTo(day, today),
    bound === undefined ? '' : `${said}=${clock(bound)}, from ${hoursOf(intent.selection).join(' to ')}`,
  ];
}

function stepsOf(intent: Intent, today: string): (string | undefined)[] {
  if ('selection' in intent) return stepsOfChange(intent, today);
  if (intent.verb === 'reply') return [intent.reason];
  if (intent.verb === 'lookUp') return ['address'];
  if (intent.verb === 'catchUp') return intent.days ? ['check', countBack(today, intent.days)] : ['slot'];
  const { said, minutes, start, day } = intent;
  return ['create', `${said.length}=${minutes}`, `${said.time}=${clock(start)}`, countUpTo(day, today)];
}

/** What a request asks for, thought before any call. */
export const planOf = (intent: Intent, today: string): string => stepsOf(intent, today).filter(Boolean).join(', ');
