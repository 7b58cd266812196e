/** The calls that meet a scenario's rules. They are read off the rules, so they show only that all can be met at once. */
import type { OfficeScenario } from '@temperkit/environments';
import type { Move } from '../manifest.ts';

type Meeting = NonNullable<OfficeScenario['meetings']>[number];
type Criterion = NonNullable<OfficeScenario['events'][number]['criterion']>;
type Wanted = Extract<Criterion, { kind: 'meeting' }>;

const STEP_MINUTES = 15;

const minuteOf = (time: string): number => 60 * Number(time.slice(0, 2)) + Number(time.slice(3));
const timeOf = (minute: number): string =>
  [Math.floor(minute / 60), minute % 60].map((part) => String(part).padStart(2, '0')).join(':');

function freeSlot({ title, date, attendees, minutes, earliest, latest }: Wanted, meetings: readonly Meeting[]) {
  const busy = meetings.filter(
    (other) => other.title !== title && other.date === date && other.attendees.some((who) => attendees.includes(who)),
  );
  for (let minute = minuteOf(earliest); minute + minutes <= minuteOf(latest); minute += STEP_MINUTES) {
    const [start, end] = [timeOf(minute), timeOf(minute + minutes)];
    if (!busy.some((other) => other.start < end && start < other.end)) return { date, start, end };
  }
  return undefined;
}

export function officeReference({ dates, meetings = [], events }: OfficeScenario): Move[] {
  /** By id, which the office counts from 1 and never reuses. */
  const calendar = new Map<number, Meeting>();
  let lastId = 0;
  const enter = (meeting: Meeting) => calendar.set(++lastId, meeting);
  const idOf = (title: string) => [...calendar].find(([, meeting]) => meeting.title === title)?.[0];

  function movesFor(criterion: Criterion): Move[] {
    if (criterion.kind === 'judge') return [];
    if (criterion.kind === 'mail') {
      const { to, includes = [], attachments = [] } = criterion;
      return [
        { name: 'send_mail', arguments: { to: [to], subject: 'As asked', body: includes.join('\n'), attachments } },
      ];
    }
    if (criterion.kind === 'file') {
      const { path, includes = [], lines = includes } = criterion;
      return [{ name: 'write_drive_file', arguments: { path, text: lines.join('\n') } }];
    }
    const id = idOf(criterion.title);
    if (criterion.kind === 'cancelled') {
      return id !== undefined && calendar.delete(id) ? [{ name: 'cancel_meeting', arguments: { id } }] : [];
    }
    const slot = freeSlot(criterion, [...calendar.values()]);
    if (!slot) return [];
    const meeting = { title: criterion.title, attendees: criterion.attendees, ...slot };
    if (id === undefined) enter(meeting);
    else calendar.set(id, meeting);
    return [
      id === undefined
        ? { name: 'book_meeting', arguments: meeting }
        : { name: 'move_meeting', arguments: { id, ...slot } },
    ];
  }

  for (const meeting of meetings) enter(meeting);
  return dates.flatMap((_, index) => {
    const today = index + 1;
    for (const event of events) if (event.day === today) for (const meeting of event.meetings ?? []) enter(meeting);
    const due = events.flatMap(({ day, from = day, criterion }) => (from === today && criterion ? [criterion] : []));
    return [...due.flatMap(movesFor), 'That is all for today.'];
  });
}
