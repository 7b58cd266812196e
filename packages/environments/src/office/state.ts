import { at } from '@temperkit/core';
import type { Meeting, Scenario } from './scenario.ts';

export interface SentMail {
  day: number;
  to: string[];
  subject: string;
  body: string;
  attachments: string[];
}

export interface Office {
  inbox: { id: number; date: string; from: string; subject: string; body: string; isRead: boolean }[];
  sent: SentMail[];
  meetings: (Meeting & { id: number })[];
  /** Never reused, so that a stale id cannot name another meeting. */
  nextMeetingId: number;
  files: { path: string; text: string }[];
}

export interface OfficeState {
  today: Office;
  /** The office as each earlier day ended. */
  evenings: Office[];
}

export const dayOf = ({ evenings }: OfficeState): number => evenings.length + 1;

export const fileAt = ({ files }: Office, path: string): string | undefined => files.find((f) => f.path === path)?.text;

export function putFile(office: Office, path: string, text: string): void {
  office.files = [...office.files.filter((file) => file.path !== path), { path, text }];
}

export function addMeeting(office: Office, meeting: Meeting): number {
  office.meetings.push({ id: office.nextMeetingId, ...meeting });
  return office.nextMeetingId++;
}

/** The office as a day begins: the evening before, if there was one, and all that has arrived since. */
export function morningOf(scenario: Scenario, day: number, evening?: Office): Office {
  const office = structuredClone(evening) ?? { inbox: [], sent: [], meetings: [], nextMeetingId: 1, files: [] };
  const events = scenario.events.filter((event) => event.day === day);
  for (const { files, meetings } of evening ? events : [scenario, ...events]) {
    for (const [path, text] of Object.entries(files)) putFile(office, path, text);
    for (const meeting of meetings) addMeeting(office, meeting);
  }
  for (const { mail } of events) {
    office.inbox.push({ id: office.inbox.length + 1, date: at(scenario.dates, day - 1), ...mail, isRead: false });
  }
  return office;
}

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

export const namedDate = (date: string): string => `${at(WEEKDAYS, new Date(date).getUTCDay())} ${date}`;
