import type { Entry } from '../judge.ts';
import type { Criterion, Meeting, OfficeEvent } from './scenario.ts';
import { fileAt, type Office, type SentMail } from './state.ts';

/** Text without case, extra spaces, thousands separators or a whole number's `.00`. */
const plain = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3}(?!\d))|(?<=\d)\.00(?!\d)/g, '')
    .replace(/\s+/g, ' ')
    .trim();

export const isSameTitle = (a: string, b: string): boolean => plain(a) === plain(b);

/** As whole words or a whole number, so 420 is in neither 4200 nor 420.5. */
function mentions(text: string, phrase: string): boolean {
  const literal = plain(phrase).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?<![\\p{L}\\p{N}]|\\d\\.)${literal}(?![\\p{L}\\p{N}]|\\.\\d)`, 'u').test(plain(text));
}

function isWorded(text: string, { includes, excludes }: { includes: string[]; excludes: string[] }): boolean {
  return includes.every((phrase) => mentions(text, phrase)) && !excludes.some((phrase) => mentions(text, phrase));
}

function isSameList(a: readonly string[], b: readonly string[]): boolean {
  return JSON.stringify(a.toSorted()) === JSON.stringify(b.toSorted());
}

const tidyLines = (lines: readonly string[]): string[] =>
  lines.map((line) => line.split(',').map(plain).join()).filter((line) => line !== '');

const minuteOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

function clash(a: Meeting, b: Meeting): boolean {
  return (
    a.date === b.date && a.start < b.end && b.start < a.end && a.attendees.some((who) => b.attendees.includes(who))
  );
}

function isBooked({ meetings }: Office, wanted: Extract<Criterion, { kind: 'meeting' }>): boolean {
  const [meeting, twin] = meetings.filter(({ title }) => isSameTitle(title, wanted.title));
  if (!meeting || twin || meetings.some((other) => other !== meeting && clash(meeting, other))) return false;
  const { date, start, end, attendees } = meeting;
  const isInTime = date === wanted.date && start >= wanted.earliest && end <= wanted.latest;
  const hasLength = minuteOf(end) - minuteOf(start) === wanted.minutes;
  return isInTime && hasLength && isSameList([...new Set(attendees)], wanted.attendees);
}

function mailFor({ sent }: Office, { from, due }: OfficeEvent, to: string): SentMail[] {
  return sent.filter((mail) => mail.day >= from && mail.day <= due && mail.to.includes(to));
}

const textOf = (mails: readonly SentMail[]): string =>
  mails.map(({ subject, body }) => `${subject}\n\n${body}`).join('\n\n');

/** Whether the office meets a rule, or else what the judge must read. With nothing to read, the answer is no. */
export function examine(event: OfficeEvent, criterion: Criterion, office: Office): boolean | Entry {
  switch (criterion.kind) {
    case 'mail': {
      // All of it is read together, so a second guess counts against the first.
      const mails = mailFor(office, event, criterion.to);
      const isAttached = (path: string) => mails.some(({ attachments }) => attachments.includes(path));
      return mails.length > 0 && isWorded(textOf(mails), criterion) && criterion.attachments.every(isAttached);
    }
    case 'file': {
      const text = fileAt(office, criterion.path);
      if (text === undefined || !isWorded(text, criterion)) return false;
      return !criterion.lines || isSameList(tidyLines(text.split('\n')), tidyLines(criterion.lines));
    }
    case 'meeting':
      return isBooked(office, criterion);
    case 'cancelled':
      return !office.meetings.some(({ title }) => isSameTitle(title, criterion.title));
    case 'judge': {
      const { to, path = '' } = criterion;
      const candidate = to ? textOf(mailFor(office, event, to)) : (fileAt(office, path) ?? '');
      return candidate.trim() !== '' && { candidate };
    }
  }
}
