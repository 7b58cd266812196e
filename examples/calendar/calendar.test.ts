import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { call, play } from '@temperkit/environments/testing';
import { expect, onTestFinished, test } from 'vitest';
import { drawRestraintTest, drawTasks } from './dataset.ts';
import environment from './environment.ts';
import * as WORDINGS from './no-write-wordings.ts';
import solve from './solver.ts';
import { addTime, planOf } from './thinking.ts';
import { readWorkBench } from './workbench.ts';

const WORKBENCH = `${process.env.TEMPERKIT_DATA}/workbench`;
const asTask = ({ messages, ...metadata }, id) => ({
  id: String(id),
  messages,
  metadata: JSON.parse(JSON.stringify(metadata)),
});
const TASKS = drawTasks('train', 150).map(asTask);

test('the solver reaches by tools what each request calls for, and a claim alone passes none that needs work', async () => {
  for (const task of TASKS) {
    const { writes, mentions = [] } = task.metadata;
    expect((await play(environment, task, () => solve(task))).reward, task.messages[1].content).toBe(1);
    if (writes.some(({ tool }) => tool !== 'update_event') || mentions.length > 0) {
      expect((await play(environment, task, 'Done.')).reward).toBe(0);
    }
  }
});

test('a plan counts days across the end of a month', () => {
  const day = { date: '2024-03-01', isRelative: true };
  expect(
    planOf({ verb: 'cancel', selection: { which: 'all', day, before: 840, said: 'before 2' } }, '2024-02-28'),
  ).toBe(
    'cancel all, February has 29: Wednesday February 28, Thursday February 29, Friday March 1, before 2=14:00, from 00:00 to 13:59',
  );
  expect(planOf({ verb: 'catchUp', days: 8 }, '2026-11-05')).toBe(
    'check, 8 days before November 5, October has 31, 31+5=36, 36-8=28',
  );
});

test('a time is moved by its hours and minutes apart', () => {
  expect([addTime(570, 90), addTime(540, 60), addTime(540, -30)]).toEqual([
    '09:30+01:30, 9+1=10, 30+30=60, 10:60=11:00',
    '09:00+01:00, 9+1=10, 0+0=0, 10:00',
    '09:00-00:30, 9-0=9, 0-30=-30, 9:-30=08:30',
  ]);
});

test('a search shows the first five, takes both bounds in, and reads a date as its midnight', async () => {
  const events = [9, 10, 11, 12, 13, 14].map((hour) => ({
    ...{ event_id: `0${hour}`, event_name: 'Sync', participant_email: 'bo.li@x.io' },
    ...{ event_start: `2024-03-05 ${String(hour).padStart(2, '0')}:00:00`, duration: 30 },
  }));
  const task = asTask({ messages: [{ role: 'user', content: '?' }], events, directory: [], writes: [] }, 0);
  const found = [];
  await play(environment, task, function* () {
    found.push(yield call('search_events', { query: 'BO' }));
    found.push(yield call('search_events', { time_min: '2024-03-05 10:00', time_max: '2024-03-05 11:00:00' }));
    found.push(yield call('search_events', { time_max: '2024-03-05' }));
  });
  expect(found[0]).toMatch(/E\) 013 13:00.*\nShown up to E$/);
  expect(found.slice(1)).toEqual([
    '2024-03-05\nA) 010 10:00-10:30 Sync, bo.li\nB) 011 11:00-11:30 Sync, bo.li\nShown up to B',
    'None',
  ]);
});

test('the restraint test needs no write, and has wordings of its own', () => {
  expect(drawRestraintTest().flatMap(({ writes }) => writes)).toEqual([]);
  const { QUESTIONS, FORBIDDEN, IMPOSSIBLE, SMALL_TALK } = WORDINGS;
  for (const list of [...Object.values(QUESTIONS), FORBIDDEN, IMPOSSIBLE, SMALL_TALK]) {
    const lines = list.trim().split('\n');
    expect(lines.filter((line) => line === '--')).toHaveLength(2);
    expect(new Set(lines).size).toBe(lines.length - 1);
  }
});

test("WorkBench's own writes pass all of its tasks, and doing nothing passes 11", async ({ skip }) => {
  skip(!existsSync(WORKBENCH), 'workbench is not in TEMPERKIT_DATA');
  const totals = { own: 0, idle: 0 };
  for (const task of (await readWorkBench(WORKBENCH)).map(asTask)) {
    function* replay() {
      for (const { tool, ...args } of task.metadata.writes) yield call(tool, args);
    }
    totals.own += (await play(environment, task, replay)).reward;
    totals.idle += (await play(environment, task, 'No.')).reward;
  }
  expect(totals).toEqual({ own: 110, idle: 11 });
});

test("WorkBench's files are read as a spreadsheet saves them, and an empty one is refused", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'workbench-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const write = (name, ...lines) => writeFileSync(join(folder, `${name}.csv`), lines.join('\r\n'));
  const header = 'Event ID,Event Name,Participant Email,Event Start,Duration';
  write('calendar_events', header, '007,team\u00a0lunch,ann@x.org,2024-03-05 12:00:00,60');
  write('calendar_queries_and_answers', 'Query,Answer,Base Template', ' Hello ,[],greeting');
  write('email_addresses', 'ann@x.org');
  expect(await readWorkBench(folder)).toMatchObject([
    { kind: 'greeting', messages: [{}, { content: 'Hello' }], events: [{ event_id: '007', event_name: 'team lunch' }] },
  ]);
  write('email_addresses');
  await expect(readWorkBench(folder)).rejects.toThrow(/email_addresses.csv has no address/);
  write('calendar_events', header);
  await expect(readWorkBench(folder)).rejects.toThrow(/calendar_events.csv has no rows/);
});
