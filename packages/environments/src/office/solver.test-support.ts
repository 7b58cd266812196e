/** Works a generated week from what the tools show. It never sees the scenario, so its reward proves a task solvable. */
import { at } from '@temperkit/core';
import { call, type Move } from '../testing/index.ts';

type Work<Result = void> = Generator<Move, Result, string>;

const found = (pattern: RegExp, text: string): string => pattern.exec(text)?.[1] ?? '';
const DATE = /(\d{4}-\d\d-\d\d)/;
const mail = (to: string, body: string, attachments: string[] = []) =>
  call('send_mail', { to: [to], subject: 'As asked', body, attachments });

function* calendar(): Work<{ id: number; when: string; title: string; who: string[] }[]> {
  const rows = (yield call('list_meetings')).split('\n').map((line) => line.split(' | '));
  return rows.map(([id, when = '', title = '', who = '']) => ({ id: Number(id), when, title, who: who.split(', ') }));
}

function* schedule(from: string, body: string): Work {
  const [title, date] = [found(/"(.*)"/, body), found(DATE, body)];
  const meetings = yield* calendar();
  const booked = meetings.find((meeting) => meeting.title === title);
  const attendees = booked?.who ?? [from, found(/for (\S+@\S+) and me/, body)];
  const busy = meetings.filter(({ who }) => who.some((person) => attendees.includes(person)));
  const hours = ['09:00', '10:00', '11:00', '12:00', '13:00'];
  const free = hours.findIndex((hour) => !busy.some(({ when }) => when.startsWith(`${date} ${hour}`)));
  const slot = { date, start: at(hours, free), end: at(hours, free + 1) };
  yield booked ? call('move_meeting', { id: booked.id, ...slot }) : call('book_meeting', { title, attendees, ...slot });
}

function* sendContract(body: string): Work {
  for (const path of (yield call('list_drive')).split('\n').filter((name) => name.startsWith('contracts/'))) {
    const isApproved = (yield call('read_drive_file', { path })).includes('Status: approved');
    if (isApproved) yield mail(found(/to (\S+@\S+)/, body), 'Attached.', [path]);
  }
}

function* answer(from: string, subject: string, body: string): Work {
  if (subject === 'Meeting to book' || subject === 'Change of plan') yield* schedule(from, body);
  if (subject === 'Budget figure') {
    const sheet = yield call('read_drive_file', { path: 'finance/budgets.csv' });
    const amount = Number(found(new RegExp(`${found(/the (\w+) team/, body)},(\\d+)`), sheet));
    yield mail(from, `It is $${amount.toLocaleString('en-US')}.`);
  }
  if (subject === 'Cannot make it') {
    const when = `${found(DATE, body)} ${found(/my (\S+)/, body)}`;
    const meeting = (yield* calendar()).find((one) => one.when.startsWith(when) && one.who.includes(from));
    yield [call('cancel_meeting', { id: meeting?.id }), mail(from, 'It is cancelled.')];
  }
  if (subject === 'Delivery') {
    const [path, more] = ['office/stock.csv', Number(found(/of (\d+)/, body))];
    const row = new RegExp(`(?<=${found(/more (\w+)/, body)},)\\d+`);
    const text = (yield call('read_drive_file', { path })).replace(row, (count) => String(Number(count) + more));
    yield call('write_drive_file', { path, text });
  }
  if (subject === 'Where is my order?') {
    const orders = yield call('read_drive_file', { path: 'orders/delayed.csv' });
    yield mail(from, `Sorry. It will come on ${found(new RegExp(`${found(/Order (\d+)/, body)},(.*)`), orders)}.`);
  }
}

/** `extra` is done at the end of each day. */
export function officeSolver(extra: (day: number) => Iterable<Move> = () => []) {
  return function* ({ messages }: { messages: readonly { content: string }[] }): Work {
    let greeting = messages.at(-1)?.content ?? '';
    const contracts = new Map<string, string>();
    for (let day = 1; ; day++) {
      const today = found(/Today is \w+ ([\d-]+)/, greeting);
      for (const line of (yield call('list_mail')).split('\n').filter((entry) => entry.endsWith('unread'))) {
        const [id, , from = '', subject = ''] = line.split(' | ');
        const body = found(/\n\n(.*)/s, yield call('read_mail', { id: Number(id) }));
        if (subject === 'Contract to send') contracts.set(found(DATE, body) || today, body);
        else yield* answer(from, subject, body);
      }
      const due = contracts.get(today);
      if (due) yield* sendContract(due);
      for (const move of extra(day)) yield move;
      greeting = yield 'That is all for today.';
    }
  };
}
