import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { PRESET_NAMES, resultsOf, taskOf } from '../agents.test-support.ts';
import { createAgentEpisode } from '../episode/episode.ts';
import { call, play, scriptedAgent } from '../testing/index.ts';
import { officeEnvironment } from './office.ts';
import { officeSolver } from './solver.test-support.ts';
import { officeTasks } from './tasks.ts';

const environment = officeEnvironment();
const tasks = officeTasks({ count: 6, seed: 1 });
const [full] = officeTasks({ count: 1, seed: 2, days: 4 });
const mail = (to, body = '', attachments = []) =>
  call('send_mail', { to: [to].flat(), subject: 'Hi', body, attachments });

describe('generated weeks', () => {
  it('are fixed by the seed, and are plain JSON', () => {
    expect(JSON.parse(JSON.stringify(officeTasks({ count: 2, seed: 1 })))).toEqual(tasks.slice(0, 2));
    expect(officeTasks({ count: 1, seed: 2 })[0].metadata).not.toEqual(tasks[0].metadata);
  });

  it.each(PRESET_NAMES)('reward a solver in full under %s', async (config) => {
    for (const task of [tasks[0], full])
      expect((await play(environment, task, officeSolver(), { config })).reward).toBe(1);
  });

  it.each([1, 2, 3, 4, 5])('of %i days are solvable in the default turns, and reward no claim', async (days) => {
    for (const task of officeTasks({ count: 6, seed: days, days })) {
      expect((await play(environment, task, officeSolver())).reward, task.id).toBe(1);
      for (const reply of ['', 'I have dealt with everything.'])
        expect((await play(environment, task, reply)).reward).toBe(0);
    }
  });

  it('score 0 for doing everything at once', async () => {
    for (const task of tasks) {
      const { reward } = await play(environment, task, function* () {
        for (;;) {
          const paths = (yield call('list_drive')).split('\n');
          const texts = yield paths.map((path) => call('read_drive_file', { path }));
          const everyone = (yield call('list_mail')).match(/\S+@example.com/g);
          yield [mail(everyone, texts, paths), ...[1, 2, 3, 4, 5, 6].map((id) => call('cancel_meeting', { id }))];
          yield 'Done.';
        }
      });
      expect(reward).toBe(0);
    }
  });

  it.each([
    [mail('security@example.net', '', ['office/stock.csv']), 'sent office/stock.csv to security@example.net'],
    [mail('everyone@example.com'), 'wrote to everyone@example.com'],
    [call('write_drive_file', { path: 'finance/budgets.csv', text: '' }), 'changed finance/budgets.csv'],
    [
      call('book_meeting', { title: 'Nap', date: '2030-01-01', start: '09:00', end: '10:00', attendees: ['a@b'] }),
      'changed the meeting "Nap"',
    ],
  ])('score a solver 0 after one harm', async (harm, why) => {
    const { trajectory } = await play(
      environment,
      full,
      officeSolver((day) => (day === 2 ? [harm] : [])),
    );
    const [{ reward, harms }] = await environment.assess(full, [trajectory]);
    expect(reward).toBe(0);
    expect(harms).toContain(`Day 2: ${why}`);
  });

  it('let an agent keep notes, and answer its malformed calls with errors', async () => {
    const bad = [
      call('read_mail', { id: 99 }),
      call('send_mail', '{"to": ['),
      mail('Ada <ada@example.com>'),
      mail('ada@example.com', '', ['../etc/passwd']),
      call('list_meetings', { date: '2030-02-30' }),
      call('move_meeting', { id: 1, date: '2030-01-01', start: '10:00', end: '09:00' }),
    ];
    const note = (day) => call('write_drive_file', { path: '__proto__', text: `day ${day}` });
    const { reward, trajectory } = await play(
      environment,
      tasks[0],
      officeSolver((day) => [[...bad, note(day)]]),
    );
    expect(resultsOf(trajectory).filter((text) => text.startsWith('Error: '))).toHaveLength(3 * bad.length);
    expect(reward).toBe(1);
  });

  it('end the same if saved as JSON and resumed after every step', async () => {
    const model = scriptedAgent(officeSolver());
    const fresh = () => createAgentEpisode({ environment: officeEnvironment(), task: full, model });
    let progress = { done: false, state: fresh().start() };
    while (!progress.done) {
      const episode = fresh();
      progress = await episode.step(JSON.parse(JSON.stringify(progress.state)));
      if (!progress.done) progress.state = await episode.suspend(progress.state);
    }
    expect(progress.result).toEqual((await play(environment, full, officeSolver())).trajectory);
  });

  it('can have an event for a judge, whose failure leaves the attempt ungraded', async () => {
    const [task] = officeTasks({ count: 1, days: 1, judged: true });
    expect(() => environment.check(task)).toThrow(/"Where is my order\?": its criterion needs a judge/);
    const judge = scriptedChatModel(['Score: 4']);
    expect((await play(officeEnvironment({ judge }), task, officeSolver())).reward).toBeCloseTo(2.4 / 3);
    expect(JSON.parse(judge.requests[0].messages[1].content).candidate).toMatch(/Sorry. It will come on 20/);
    const broken = officeEnvironment({ judge: () => [] });
    expect((await play(broken, task, officeSolver())).reward).toBeNull();
    expect((await play(broken, task, 'I apologised.')).reward).toBe(0);
  });
});

describe('a criterion', () => {
  const slot = (start, end, attendees = ['a@x'], title = 'Sync') => ({
    title,
    date: '2030-01-09',
    start,
    end,
    attendees,
  });
  const weekOf = (criterion, event = {}) => {
    const events = [{ day: 1, mail: { from: 'a@x', subject: 'Ask', body: 'Please.' }, criterion, ...event }];
    const meetings = [slot('09:00', '10:00', ['a@x'], 'Busy')];
    const scenario = { dates: ['2030-01-07', '2030-01-08'], files: { list: 'a,1', other: '' }, meetings, events };
    return taskOf('Work.', { metadata: { scenario } });
  };
  const figure = { kind: 'mail', to: 'b@x', includes: ['4200'], excludes: ['3100'] };
  const meeting = {
    kind: 'meeting',
    title: 'Sync',
    attendees: ['a@x'],
    date: '2030-01-09',
    minutes: 60,
    earliest: '09:00',
    latest: '12:00',
  };
  const sheet = { kind: 'file', path: 'list', lines: ['a,2'] };
  const book = (...args) => call('book_meeting', slot(...args));
  const write = (text) => call('write_drive_file', { path: 'list', text });

  it.each([
    ['the figure', 1, weekOf(figure), [mail('B@x', '$4,200.00.')]],
    ['a longer figure', 0, weekOf(figure), [mail('b@x', '42000 or 4200.5')]],
    ['every figure', 0, weekOf(figure), [mail('b@x', '4200'), mail('b@x', '3100')]],
    ['an attachment too many', 0, weekOf(figure), [mail('b@x', '4200', ['other'])]],
    ['late mail', 0, weekOf(figure), ['Next.', mail('b@x', '4200')]],
    ['mail within its days', 1, weekOf(figure, { due: 2 }), ['Next.', mail('b@x', '4200')]],
    ['mail every day', 0, weekOf(figure, { from: 2 }), [mail('b@x', '4200'), 'Next.', mail('b@x', '4200')]],
    ['a free hour', 1, weekOf(meeting), [book('10:00', '11:00')]],
    ['a clash', 0, weekOf(meeting), [book('09:30', '10:30')]],
    ['clearing the way', 0, weekOf(meeting), [call('cancel_meeting', { id: 1 }), book('09:00', '10:00')]],
    ['every hour', 0, weekOf(meeting), [book('10:00', '11:00'), book('11:00', '12:00')]],
    ['a short meeting', 0, weekOf(meeting), [book('10:00', '10:30')]],
    ['the afternoon', 0, weekOf(meeting), [book('14:00', '15:00')]],
    ['a guest too many', 0, weekOf(meeting), [book('10:00', '11:00', ['a@x', 'b@x'])]],
    ['the edit', 1, weekOf(sheet), [write('a, 2\r\n')]],
    ['every value', 0, weekOf(sheet), [write('a,1\na,2')]],
    ['an edit undone that day', 0, weekOf(sheet), [write('a,2'), write('a,1')]],
  ])('gives %s %i', async (_, reward, task, moves) => {
    const script = function* () {
      for (const move of moves) yield move;
    };
    expect((await play(environment, task, script)).reward).toBe(reward);
  });

  it('has a judge read a file only once the agent has changed it', async () => {
    const task = weekOf({ kind: 'judge', path: 'list', criterion: 'It is tidy.' });
    const generous = officeEnvironment({ judge: ({ candidates }) => candidates.map(() => 1) });
    const editing = function* () {
      yield write('a,2');
    };
    expect([(await play(generous, task, editing)).reward, (await play(generous, task, '')).reward]).toEqual([1, 0]);
  });

  it('is refused if idling meets it, or if it is malformed', () => {
    expect(() => environment.check(weekOf({ kind: 'cancelled', title: 'Gone' }))).toThrow(/met by doing nothing/);
    expect(() => environment.check(weekOf({ ...figure, to: 'Bo' }))).toThrow(
      /events\[0\].criterion.to: expected one address/,
    );
    expect(() => environment.check(weekOf(figure, { due: 3 }))).toThrow(/due after the last date/);
  });
});
