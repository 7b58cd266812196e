/** Writes the demonstrations. It knows what a request means, and learns of the calendar only from the tools' results. */

import { at, type Task } from '@temperkit/core';
import { type Call, call, type Move, think } from '@temperkit/environments/testing';
import { MOST_RESULTS, type Search } from './calendar.ts';
import { type Action, CATCH_UP_MINUTES, type Intent, type Selection } from './intent.ts';
import { REPLIES } from './no-write-wordings.ts';
import { addTime, aimOf, countUpTo, hoursOf, planOf, spelled } from './thinking.ts';
import { addDays, CLOSING, clock, minutesOf, OPENING, timestamp } from './time.ts';

type Steps<Result> = Generator<Move, Result, string>;

interface Shown {
  letter: string;
  id: string;
  date: string;
  start: number;
  end: number;
  title: string;
  person: string;
}

const after = (thinking: string, move: string | Call): Move => (thinking ? think(thinking, move) : move);

function* find(search: Search, thinking: string): Steps<Shown[]> {
  const shown: Shown[] = [];
  let date = '';
  for (const line of (yield after(thinking, call('search_events', { ...search }))).split('\n')) {
    const [, letter = '', id, start = '', end = '', title = '', person = ''] =
      /^(.)\) (\d+) (\S+)-(\S+) (.*), (\S+)$/.exec(line) ?? [];
    if (id) shown.push({ letter, id, date, start: minutesOf(start), end: minutesOf(end), title, person });
    else date = line;
  }
  return shown;
}

const extentOf = (page: readonly Shown[]): string => (page.length > 0 ? `up to ${page.at(-1)?.letter}` : 'none');

/** A full page may hide more, so the search goes on from the end of its last event. */
function* findPages(search: Search, thinking: string, aim: string): Steps<Shown[][]> {
  const page = yield* find(search, thinking);
  const last = page[MOST_RESULTS - 1];
  if (!last) return [page];
  const rest = { ...search, time_min: `${last.date} ${clock(last.end)}` };
  return [page, ...(yield* findPages(rest, `${aim}, ${extentOf(page)}, more`, aim))];
}

function searchFor(selection: Selection, today: string): Search {
  const { query, day, said } = selection;
  if (!day) return { query, time_min: today };
  const [from, to] = hoursOf(selection);
  return { query, time_min: said ? `${day.date} ${from}` : day.date, time_max: `${day.date} ${to}` };
}

function* change({ id: event_id, date, start, title }: Shown, action: Action, thinking: string): Steps<string> {
  const update = (field: string, new_value: string, sum = ''): Move =>
    think(thinking + sum, call('update_event', { event_id, field, new_value }));
  if (action.verb === 'rename') {
    yield update('event_name', action.title);
    return 'I have renamed it.';
  }
  if (!('minutes' in action)) {
    yield think(thinking, call('delete_event', { event_id }));
    return `I have cancelled ${title}.`;
  }
  if (action.verb === 'resize') {
    yield update('duration', String(action.minutes));
    return `It now lasts ${action.minutes} minutes.`;
  }
  const isShift = action.verb === 'shift';
  const to = action.minutes + (isShift ? start : 0);
  yield update('event_start', timestamp(date, to), isShift ? `, ${addTime(start, action.minutes)}` : '');
  return `I have moved it to ${clock(to)}.`;
}

/** One a turn, so that every write practises one look-up, from a letter to its id. No single change opens its thinking so, or it would go on too. */
function* cancelAll(search: Search, thinking: string): Steps<number> {
  const page = yield* find(search, thinking);
  for (const { letter, id } of page)
    yield think(`each ${extentOf(page)}, ${letter}) ${id}`, call('delete_event', { event_id: id }));
  return page.length + (page.length === MOST_RESULTS ? yield* cancelAll(search, 'again') : 0);
}

function* act(intent: Action & { selection: Selection }, today: string, thinking: string): Steps<Move> {
  const { which } = intent.selection;
  const [search, aim] = [searchFor(intent.selection, today), aimOf(intent)];
  const none = think('none', 'I found no such meeting.');
  if (which === 'all' && intent.verb === 'cancel') {
    const count = yield* cancelAll(search, thinking);
    if (count === 0) return none;
    return after(count % MOST_RESULTS === 0 ? 'none' : '', 'I have cancelled them.');
  }
  const pages = which === 'first' ? [yield* find(search, thinking)] : yield* findPages(search, thinking, aim);
  const shown = pages.flat();
  const chosen = shown.at(which === 'first' ? 0 : -1);
  if (!chosen) return none;
  const extent = `${aim}, ${extentOf(at(pages, pages.length - 1))}`;
  const told = ({ title, person, date, start, end }: Shown): string =>
    `${clock(start)}-${clock(end)} ${title}, with ${person} on ${spelled(date)}.`;
  if (which === 'all') return think(extent, shown.map((event) => `${event.letter}) ${told(event)}`).join('\n'));
  const choice = `${which === 'first' ? aim : extent}, only ${chosen.letter}) ${chosen.id}`;
  return intent.verb === 'tell' ? think(choice, told(chosen)) : yield* change(chosen, intent, choice);
}

function* emailOf(name: string, thinking: string): Steps<string | undefined> {
  const found = (yield after(thinking, call('find_email_address', { name }))).split('\n');
  return found.find((email) => email.startsWith(`${name.toLowerCase()}.`));
}

/** Steps from each meeting's end to the next meeting that starts then. It copies both times before it compares them. */
function* freeSlot(today: string): Steps<{ start: string; thinking: string }> {
  let [date, time] = [addDays(today, 1), OPENING];
  let thinking = countUpTo({ date, isRelative: true }, today);
  for (;;) {
    const shown = yield* find({ time_min: `${date} ${clock(time)}`, time_max: `${date} ${clock(CLOSING)}` }, thinking);
    const steps: string[] = [];
    for (const { start, end } of shown) {
      if (start !== time) break;
      steps.push(`${clock(time)} next ${clock(start)} busy to ${clock(end)}`);
      time = end;
    }
    if (steps.length < MOST_RESULTS && time < CLOSING) {
      const next = shown[steps.length];
      steps.push(`${clock(time)} next ${next ? clock(next.start) : 'none'} free`);
      return { start: timestamp(date, time), thinking: steps.join(', ') };
    }
    thinking = steps.join(', ');
    if (time >= CLOSING) [date, time] = [addDays(date, 1), OPENING];
  }
}

export default function* solve({ metadata }: Task): Steps<Move> {
  const { intent, today } = metadata as unknown as { intent: Intent; today: string };
  const plan = planOf(intent, today);
  if (intent.verb === 'reply') return think(plan, REPLIES[intent.reason]);
  if ('selection' in intent) return yield* act(intent, today, plan);
  const days = intent.verb === 'catchUp' ? intent.days : undefined;
  if (days) {
    const search = { query: intent.person, time_min: addDays(today, -days), time_max: today };
    const [met] = yield* find(search, plan);
    if (met) return `You met on ${spelled(met.date)}, so I have scheduled nothing.`;
  }
  const participant_email = yield* emailOf(intent.person, days ? '' : plan);
  if (!participant_email) return `${intent.person} is not in the directory.`;
  if (intent.verb === 'lookUp') return `It is ${participant_email}.`;
  const { start, thinking } =
    intent.verb === 'create'
      ? { start: timestamp(intent.day.date, intent.start), thinking: '' }
      : yield* freeSlot(today);
  const duration = intent.verb === 'create' ? intent.minutes : CATCH_UP_MINUTES;
  yield after(
    thinking,
    call('create_event', { event_name: intent.title, participant_email, event_start: start, duration }),
  );
  return `I have scheduled it for ${start.slice(11, 16)}.`;
}
