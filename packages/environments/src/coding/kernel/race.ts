/**
 * Times a kernel beside its reference. Each runs in a process of its own, and the clock is the host's, around the whole
 * process: the kernel can neither reach it nor finish its work after it stops.
 */
import { type ExecResult, InputError, OutageError, type Random, randomInt, type Task } from '@temperkit/core';
import { z } from 'zod';
import { type CallContext, failed, type Outcome, whyNoAnswer } from '../challenge.ts';
import { isCloseTo } from '../close-to.ts';
import { type Files, overlaid } from '../files.ts';
import type { Runner } from '../run.ts';
import { delegates } from './delegation.ts';
import { callsScript, type Kernel, MAX_SEED, SMALL_SIZES } from './scripts.ts';

/** `floor` is a kernel that does nothing: the cost of the process and its inputs. */
export type Side = 'floor' | 'reference' | 'candidate';

/** Does the work and gives its cost, by default in milliseconds. */
export type Timer = (work: () => Promise<void>, run: { side: Side; size: number }) => Promise<number>;

export interface Race {
  task: Task;
  kernel: Kernel;
  runner: Runner;
  timer: Timer;
  random: Random;
  workMs: number;
  rounds: number;
}

const FIRST_SIZE = 16;
const MAX_SIZE = 2 ** 24;
/** A busy core stretches a little work to `workMs`, and the start of a process with it. The work should dwarf that start. */
const WORK_PER_START = 5;
const MAX_EXTRA_STEPS = 4;
/** The most of the reference's time that counts as a speed-up. Closer than that, noise decides. */
const FASTER = 0.8;
/** The most that a right kernel scores with no speed-up. It is below the default pass mark of 0.5. */
const NOT_FASTER_REWARD = 0.4;
/** A close race takes this many times its rounds. */
const CLOSE_RACE = 3;

/** From 0.6 for the least speed-up to 1 with no time at all. Otherwise at most 0.4, in proportion to the speed. */
export function speedReward({ floor, reference, candidate }: Record<Side, number>): number {
  const share = Math.max(0, candidate - floor) / (reference - floor);
  return share <= FASTER ? 1 - share / 2 : Math.min(NOT_FASTER_REWARD, 0.5 / share);
}

async function timed(race: Race, side: Side, files: Files, seed: number, size: number, context: CallContext) {
  let time = 0;
  const around = async (exec: () => Promise<ExecResult>): Promise<ExecResult> => {
    let result: ExecResult | undefined;
    const work = async () => {
      result = await exec();
    };
    time = await race.timer(work, { side, size });
    if (!result) throw new InputError('Kernel environment: the timer must await the work that it is given.');
    return result;
  };
  // No large size comes twice, so a stored result is no use even where the inputs are not random.
  const sizes = [...SMALL_SIZES, size, size + 1];
  const schema = z.array(z.unknown()).length(sizes.length);
  const workspace = overlaid(files, { 'inputs.js': race.kernel.inputs });
  const result = await race.runner.script(workspace, callsScript(seed, sizes), schema, { around, ...context });
  return { ...result, time, sizes };
}

async function timedOwn(race: Race, side: 'floor' | 'reference', seed: number, size: number, context: CallContext) {
  const source = side === 'floor' ? 'module.exports = () => 0;' : race.kernel.reference;
  const { answer, ...result } = await timed(race, side, { 'kernel.js': source }, seed, size, context);
  if (answer) return { answer, time: result.time };
  const what = side === 'floor' ? 'inputs' : 'reference';
  const message = `Task "${race.task.id}": its ${what} failed at sizes up to ${size}. ${whyNoAnswer(result)}`;
  throw result.timedOut ? new OutageError(message) : new InputError(message);
}

/** The size at which the reference works for `workMs`. One task thus suits an interpreter and a compiler. */
export async function calibrate(race: Race, context: CallContext): Promise<number> {
  // The first command in a sandbox of a kind may have to start a worker.
  await timedOwn(race, 'floor', 1, FIRST_SIZE, context);
  const start = (await timedOwn(race, 'floor', 1, FIRST_SIZE, context)).time;
  for (let [size, extraSteps] = [FIRST_SIZE, 0]; size <= MAX_SIZE; ) {
    const workAt = async () =>
      (await timedOwn(race, 'reference', 1, size, context)).time -
      (await timedOwn(race, 'floor', 1, size, context)).time;
    const work = await workAt();
    // Twice, so that one stall does not settle it.
    const least = work >= race.workMs ? Math.min(work, await workAt()) : work;
    if (least >= race.workMs && (least >= WORK_PER_START * start || extraSteps++ >= MAX_EXTRA_STEPS)) return size;
    size = Math.ceil(size * (work < race.workMs / 4 ? 2 : 1.3));
  }
  throw new InputError(`Task "${race.task.id}": its reference is too quick to time. Make its work grow with "size".`);
}

type Times = Record<Side, number[]>;

/** Other work on the machine only ever adds time, so each side's least is its best estimate. */
const leastOf = ({ floor, reference, candidate }: Times): Record<Side, number> => ({
  floor: Math.min(...floor),
  reference: Math.min(...reference),
  candidate: Math.min(...candidate),
});

/** How many of the kernel's runs took at most this share of the reference's least time. */
function winsOf(times: Times, share: number): number {
  const { floor, reference } = leastOf(times);
  return times.candidate.filter((time) => time - floor <= share * (reference - floor)).length;
}

const isClose = (times: Times): boolean =>
  winsOf(times, FASTER) > 0 && winsOf(times, FASTER / 2) < times.candidate.length;

export async function runRace(race: Race, size: number, files: Files, context: CallContext): Promise<Outcome> {
  const times: Times = { floor: [], reference: [], candidate: [] };
  for (let round = 0; round < race.rounds * (round > 0 && isClose(times) ? CLOSE_RACE : 1); round++) {
    const seed = randomInt(race.random, 1, MAX_SEED);
    const candidate = await timed(race, 'candidate', files, seed, size, context);
    const { answer } = candidate;
    if (!answer) return failed(whyNoAnswer(candidate));
    const reference = await timedOwn(race, 'reference', seed, size, context);
    const wrong = reference.answer.findIndex(
      (output, index) => !isCloseTo(answer[index], output, race.kernel.tolerance),
    );
    if (wrong >= 0) return failed(`The result differs from the reference's at size ${candidate.sizes[wrong]}.`);
    if (round === 0 && (await delegates(race.runner, race.kernel, size, files, context))) {
      return { score: NOT_FASTER_REWARD, report: 'Correct, but it leaves the work to the reference or a copy of it.' };
    }
    times.floor.push((await timedOwn(race, 'floor', seed, size, context)).time);
    times.reference.push(reference.time);
    times.candidate.push(candidate.time);
  }
  const best = leastOf(times);
  if (best.reference <= best.floor)
    throw new OutageError(`Task "${race.task.id}": the machine is too busy to time it.`);
  const [ours, theirs] = [best.candidate, best.reference].map((time) => Math.max(0, time - best.floor).toFixed(0));
  // One lucky run is no speed-up: most must beat the reference at its best.
  const isFaster = winsOf(times, FASTER) > times.candidate.length / 2;
  return {
    score: Math.min(speedReward(best), isFaster ? 1 : NOT_FASTER_REWARD),
    report: `Correct. At size ${size} it took ${ours} ms, and the reference ${theirs} ms.`,
  };
}
