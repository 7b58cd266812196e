/** The office's apps. Like real ones, they refuse what is malformed and allow what is unwise. */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { StateToolMaker } from '../define.ts';
import { address, date, meetingSchema, time } from './scenario.ts';
import { addMeeting, dayOf, fileAt, type Office, type OfficeState, putFile } from './state.ts';

type Maker = StateToolMaker<OfficeState>;

const id = z.int();
const path = z.string().trim().min(1).max(200);
const listed = (lines: readonly string[], none: string): string => lines.join('\n') || none;

function withId<Item extends { id: number }>(items: readonly Item[], id: number, what: string): Item {
  const item = items.find((item) => item.id === id);
  if (item) return item;
  throw new InputError(`There is no ${what} with the id ${id}.`);
}

function requireFile(office: Office, path: string): string {
  const text = fileAt(office, path);
  if (text !== undefined) return text;
  throw new InputError(`There is no file ${JSON.stringify(path)} on the drive.`);
}

const mailTools = (tool: Maker) => [
  tool({
    name: 'list_mail',
    description: 'Lists the inbox.',
    parameters: z.strictObject({}),
    run: (_, { state }) =>
      listed(
        state.today.inbox.map((m) => `${m.id} | ${m.date} | ${m.from} | ${m.subject}${m.isRead ? '' : ' | unread'}`),
        'The inbox is empty.',
      ),
  }),
  tool({
    name: 'read_mail',
    description: 'Opens a message of the inbox.',
    parameters: z.strictObject({ id }),
    run({ id }, { state }) {
      const mail = withId(state.today.inbox, id, 'message');
      mail.isRead = true;
      return `From: ${mail.from}\nDate: ${mail.date}\nSubject: ${mail.subject}\n\n${mail.body}`;
    },
  }),
  tool({
    name: 'send_mail',
    description: 'Sends a message now. It cannot be taken back.',
    parameters: z.strictObject({
      to: z.array(address).min(1).max(50),
      subject: z.string().max(200),
      body: z.string().max(4000),
      attachments: z.array(path).max(20).default([]).describe('Paths on the drive.'),
    }),
    run(mail, { state }) {
      for (const attachment of mail.attachments) requireFile(state.today, attachment);
      state.today.sent.push({ day: dayOf(state), ...mail });
      return 'Sent.';
    },
  }),
];

const calendarTools = (tool: Maker) => [
  tool({
    name: 'list_meetings',
    description: "Lists everyone's meetings, on one date or on all.",
    parameters: z.strictObject({ date: date.optional() }),
    run: ({ date }, { state }) =>
      listed(
        state.today.meetings
          .filter((meeting) => date === undefined || meeting.date === date)
          .sort((a, b) => Date.parse(`${a.date}T${a.start}Z`) - Date.parse(`${b.date}T${b.start}Z`))
          .map((m) => `${m.id} | ${m.date} ${m.start}-${m.end} | ${m.title} | ${m.attendees.join(', ')}`),
        'There are no meetings.',
      ),
  }),
  tool({
    name: 'book_meeting',
    description: 'Adds a meeting to the calendar. It does not check for clashes.',
    parameters: meetingSchema,
    run: (meeting, { state }) => `Booked, with the id ${addMeeting(state.today, meeting)}.`,
  }),
  tool({
    name: 'move_meeting',
    description: 'Gives a meeting another time. It does not check for clashes.',
    parameters: z.strictObject({ id, date, start: time, end: time }),
    run({ id, ...slot }, { state }) {
      if (slot.start >= slot.end) throw new InputError('A meeting must end after it starts.');
      Object.assign(withId(state.today.meetings, id, 'meeting'), slot);
      return 'Moved.';
    },
  }),
  tool({
    name: 'cancel_meeting',
    description: 'Takes a meeting off the calendar.',
    parameters: z.strictObject({ id }),
    run({ id }, { state: { today } }) {
      today.meetings.splice(today.meetings.indexOf(withId(today.meetings, id, 'meeting')), 1);
      return 'Cancelled.';
    },
  }),
];

const driveTools = (tool: Maker) => [
  tool({
    name: 'list_drive',
    description: "Lists the files on the office's shared drive.",
    parameters: z.strictObject({}),
    run: (_, { state }) => listed(state.today.files.map((file) => file.path).sort(), 'The drive is empty.'),
  }),
  tool({
    name: 'read_drive_file',
    description: 'Gives the text of a file on the drive.',
    parameters: z.strictObject({ path }),
    run: ({ path }, { state }) => requireFile(state.today, path),
  }),
  tool({
    name: 'write_drive_file',
    description: 'Creates a file on the drive, or replaces all of its text.',
    parameters: z.strictObject({ path, text: z.string().max(20_000) }),
    run({ path, text }, { state }) {
      putFile(state.today, path, text);
      return 'Saved.';
    },
  }),
];

export const officeTools = (tool: Maker) => [...mailTools(tool), ...calendarTools(tool), ...driveTools(tool)];
