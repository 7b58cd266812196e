/** What a request asks for, and what that comes to on a calendar. The solver gets there by tools alone. */

import { type Event, search, type Write } from './calendar.ts';
import type { REPLIES } from './no-write-wordings.ts';
import { addDays, CLOSING, clock, minutesOf, OPENING, timestamp } from './time.ts';

export interface Day {
  date: string;
  /** It is named from today, as tomorrow or a weekday is. */
  isRelative: boolean;
}

/** With no day it is among the events from today on. `before` excludes its own time, and `after` includes it. */
export interface Selection {
  which: 'first' | 'last' | 'all';
  query?: string;
  day?: Day;
  before?: number;
  after?: number;
  /** The words for that bound. */
  said?: string;
}

export type Action =
  | { verb: 'cancel' | 'tell' }
  | { verb: 'rename'; title: string }
  | { verb: 'shift' | 'move' | 'resize'; minutes: number; said: string };

export type Intent =
  | ({ selection: Selection } & Action)
  | {
      verb: 'create';
      title: string;
      person: string;
      day: Day;
      start: number;
      minutes: number;
      said: { length: string; time: string };
    }
  /** Half an hour in the first free slot from tomorrow, unless they have met in the last `days`. */
  | { verb: 'catchUp'; title: string; person: string; days?: number }
  | { verb: 'lookUp'; person: string }
  | { verb: 'reply'; reason: keyof typeof REPLIES };

export interface World {
  today: string;
  events: Event[];
  directory: string[];
}

export const CATCH_UP_MINUTES = 30;

const startOf = ({ event_start }: Event): number => minutesOf(event_start.slice(11));

export function selected({ today, events }: World, { which, query, day, before, after }: Selection): Event[] {
  const all = search(events, { query, time_min: today }).filter(
    (event) =>
      event.event_start.startsWith(day?.date ?? '') &&
      startOf(event) < (before ?? 24 * 60) &&
      startOf(event) >= (after ?? 0),
  );
  return which === 'all' ? all : which === 'first' ? all.slice(0, 1) : all.slice(-1);
}

function firstFreeSlot({ today, events }: World): string {
  for (let date = addDays(today, 1); ; date = addDays(date, 1)) {
    const own = events.filter(({ event_start }) => event_start.startsWith(date));
    for (let start = OPENING; start < CLOSING; start += CATCH_UP_MINUTES) {
      const clashes = (event: Event) =>
        startOf(event) < start + CATCH_UP_MINUTES && start < startOf(event) + event.duration;
      if (!own.some(clashes)) return timestamp(date, start);
    }
  }
}

function changeOf(event: Event, action: Action): Write[] {
  const { event_id } = event;
  const update = { tool: 'update_event', event_id } as const;
  const startingAt = (minutes: number): Write[] => [
    { ...update, field: 'event_start', new_value: timestamp(event.event_start.slice(0, 10), minutes) },
  ];
  switch (action.verb) {
    case 'tell':
      return [];
    case 'cancel':
      return [{ tool: 'delete_event', event_id }];
    case 'rename':
      return [{ ...update, field: 'event_name', new_value: action.title }];
    case 'resize':
      return [{ ...update, field: 'duration', new_value: String(action.minutes) }];
    case 'shift':
      return startingAt(startOf(event) + action.minutes);
    case 'move':
      return startingAt(action.minutes);
  }
}

export const haveMet = ({ today, events }: World, person: string, days: number): boolean =>
  search(events, { query: person, time_min: addDays(today, -days), time_max: today }).length > 0;

export function outcomeOf(world: World, intent: Intent): { writes: Write[]; mentions?: string[] } {
  if (intent.verb === 'reply') return { writes: [] };
  if ('selection' in intent) {
    const events = selected(world, intent.selection);
    const mentions = intent.verb === 'tell' ? events.flatMap((event) => [event.event_name, clock(startOf(event))]) : [];
    return { writes: events.flatMap((event) => changeOf(event, intent)), mentions };
  }
  const email = world.directory.find((each) => each.startsWith(`${intent.person.toLowerCase()}.`));
  if (!email) return { writes: [] };
  if (intent.verb === 'lookUp') return { writes: [], mentions: [email] };
  const event = { tool: 'create_event', event_name: intent.title, participant_email: email } as const;
  if (intent.verb === 'create') {
    return { writes: [{ ...event, event_start: timestamp(intent.day.date, intent.start), duration: intent.minutes }] };
  }
  if (intent.days && haveMet(world, intent.person, intent.days)) return { writes: [] };
  return { writes: [{ ...event, event_start: firstFreeSlot(world), duration: CATCH_UP_MINUTES }] };
}
