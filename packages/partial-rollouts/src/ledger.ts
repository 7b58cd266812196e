import { InputError } from '@temperkit/core';
import { Queue } from './queue.ts';
import type { AttemptRecord, Snapshot } from './snapshot.ts';
import type { Group } from './types.ts';

interface OpenGroup<Task, State, Result> {
  task: Task;
  taskIndex: number;
  attempts: AttemptRecord<State, Result>[];
  ended: number;
  /** How many rounds had started when it was opened. */
  opened: number;
}

/** An attempt that is ready to run. */
export interface Ticket<Task, State, Result> {
  group: OpenGroup<Task, State, Result>;
  attempt: number;
  state: State | undefined;
}

/** Where every attempt stands, and which runs next. It holds no promises or timers. */
export class Ledger<Task, State, Result> {
  readonly #tasks: Iterator<Task>;
  readonly #groupSize: number;
  readonly #open = new Set<OpenGroup<Task, State, Result>>();
  readonly #paused = new Queue<Ticket<Task, State, Result>>();
  readonly #unstarted = new Queue<Ticket<Task, State, Result>>();
  /** The groups that this round must make whole. */
  readonly #due = new Set<OpenGroup<Task, State, Result>>();
  #whole: OpenGroup<Task, State, Result>[] = [];
  #rounds = 0;
  #taken = 0;
  #ended = 0;

  constructor(tasks: Iterable<Task>, groupSize: number) {
    this.#tasks = tasks[Symbol.iterator]();
    this.#groupSize = groupSize;
  }

  /** The attempts of all open groups. */
  get size(): number {
    return this.#open.size * this.#groupSize;
  }

  /** How many of them are done or have failed, in this round or an earlier one. */
  get ended(): number {
    return this.#ended;
  }

  get waiting(): { paused: number; unstarted: number } {
    return { paused: this.#paused.length, unstarted: this.#unstarted.length };
  }

  /** Whether some group is complete, and so are all that are in their last round. */
  get canHandOver(): boolean {
    return this.#whole.length > 0 && this.#due.size === 0;
  }

  /** Takes tasks until `groups` are open, or none is left, and notes the groups whose last round this is. */
  startRound(groups: number, maxRounds: number): void {
    while (this.#open.size < groups) {
      const next = this.#tasks.next();
      if (next.done) break;
      this.#openGroup(next.value, this.#taken++, new Array(this.#groupSize).fill({ status: 'new' }));
    }
    this.#rounds++;
    for (const group of this.#open) {
      if (this.#rounds - group.opened < maxRounds) return;
      if (group.ended < this.#groupSize) this.#due.add(group);
    }
  }

  /** Paused attempts go first, so that long ones are not starved. */
  take(): Ticket<Task, State, Result> | undefined {
    return this.#paused.shift() ?? this.#unstarted.shift();
  }

  record(group: OpenGroup<Task, State, Result>, attempt: number, record: AttemptRecord<State, Result>): void {
    group.attempts[attempt] = record;
    if (record.status === 'new') this.#unstarted.push({ group, attempt, state: undefined });
    else if (record.status === 'paused') this.#paused.push({ group, attempt, state: record.state });
    else {
      this.#ended++;
      if (++group.ended < this.#groupSize) return;
      this.#whole.push(group);
      this.#due.delete(group);
    }
  }

  /** Hands over the complete groups, and forgets them. */
  collect(): Group<Task, Result>[] {
    const whole = this.#whole.sort((a, b) => a.taskIndex - b.taskIndex);
    this.#whole = [];
    this.#ended -= whole.length * this.#groupSize;
    for (const group of whole) this.#open.delete(group);
    return whole.map(({ task, taskIndex, attempts }) => ({
      task,
      taskIndex,
      results: attempts.flatMap((record) => (record.status === 'done' ? [record.result] : [])),
      failures: attempts.flatMap((record, attempt) =>
        record.status === 'failed' ? [{ attempt, error: record.error }] : [],
      ),
    }));
  }

  snapshot(): Snapshot<State, Result> {
    const groups = [...this.#open].map(({ taskIndex, opened, attempts }) => ({
      taskIndex,
      rounds: this.#rounds - opened || undefined,
      attempts,
    }));
    return { formatVersion: 1, taken: this.#taken, groups };
  }

  restore({ taken, groups }: Snapshot<State, Result>): void {
    const saved = new Map(groups.map((group) => [group.taskIndex, group]));
    for (; this.#taken < taken; this.#taken++) {
      const next = this.#tasks.next();
      if (next.done) {
        throw new InputError(
          `restore had taken ${taken} tasks, but tasks holds only ${this.#taken}. Pass the same tasks, from the first.`,
        );
      }
      const group = saved.get(this.#taken);
      if (group) this.#openGroup(next.value, this.#taken, group.attempts, group.rounds);
    }
  }

  #openGroup(task: Task, taskIndex: number, attempts: AttemptRecord<State, Result>[], rounds = 0): void {
    const group = { task, taskIndex, attempts, ended: 0, opened: this.#rounds - rounds };
    this.#open.add(group);
    for (const [attempt, record] of attempts.entries()) this.record(group, attempt, record);
  }
}
