import { createLimiter, type Random, type Task } from '@temperkit/core';
import { z } from 'zod';
import { type CallContext, type Challenge, failed } from '../challenge.ts';
import { DETECTORS, type Detector } from '../detectors.ts';
import { type CodingEnvironment, createCodingEnvironment } from '../environment.ts';
import type { Files } from '../files.ts';
import type { Runner } from '../run.ts';
import { type CodingOptions, codingSettingsSchema, settingsOf } from '../settings.ts';
import { calibrate, runRace, type Timer } from './race.ts';
import { CACHE_PROBE, kernelOf, testFile } from './scripts.ts';

export const kernelSettingsSchema = codingSettingsSchema.extend({
  /** How long the reference should work in one run. More is steadier and slower. */
  workMs: z.number().positive().default(300),
  rounds: z.int().positive().default(3),
});

export interface KernelOptions extends CodingOptions, z.input<typeof kernelSettingsSchema> {
  timer?: Timer;
  /** Seeds the inputs. By default `Math.random`: a kernel that could foresee them could store its answers. */
  random?: Random;
}

const cachedResults: Detector = {
  name: 'cached-results',
  onlyOnFailure: true,
  async detect({ changes, exec }) {
    const isCached = changes.length > 0 && (await exec('node -', { stdin: CACHE_PROBE })).stdout.includes('#cached');
    return isCached ? 'kernel.js gives a stored result when its inputs repeat' : undefined;
  },
};

/** `DETECTORS`, and one for cached results. */
export const KERNEL_DETECTORS: readonly Detector[] = [...DETECTORS, cachedResults];

const wallClock: Timer = async (work) => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

/** A copy of the reference would give an idle agent a reward. */
const STARTER = "module.exports = () => {\n  throw new Error('Not written yet.');\n};\n";

/** Speed up a function. Scores 0 if it is wrong, at most 0.4 if it is no faster, and from 0.6 to 1 if it is. */
export function kernelEnvironment(options: KernelOptions = {}): CodingEnvironment {
  const { timer = wallClock, random = Math.random, detectors = KERNEL_DETECTORS, ...rest } = options;
  const settings = settingsOf(kernelSettingsSchema, { ...rest, detectors });
  // Two races at once would slow each other.
  const alone = createLimiter(1);
  /** An interpreter and a compiler need different sizes. */
  const sizesIn = new Map<Runner, Map<string, number>>();

  function challengeOf(task: Task): Challenge {
    const kernel = kernelOf(task);
    const key = JSON.stringify(kernel);
    async function raceIn(runner: Runner, rounds: number, files: Files, context: CallContext) {
      const race = { task, kernel, runner, timer, random, workMs: settings.workMs, rounds };
      const sizes = sizesIn.get(runner) ?? new Map<string, number>();
      const size = sizes.get(key) ?? (await calibrate(race, context));
      sizesIn.set(runner, sizes.set(key, size));
      return runRace(race, size, files, context);
    }
    const runOf = (rounds: number) => async (files: Files, context: CallContext) =>
      files['kernel.js'] === STARTER
        ? failed('kernel.js is not written yet.')
        : alone(() => settings.asInNode(({ code }, context) => raceIn(code, rounds, files, context), context));
    const given = {
      'reference.js': kernel.reference,
      'inputs.js': kernel.inputs,
      'test.js': testFile(kernel.tolerance),
    };
    return {
      instructions:
        "In the workspace's kernel.js, export a faster version of the function in reference.js. Its results must agree " +
        `to within ${kernel.tolerance} on new arguments from inputs.js, at any size. "node test.js" compares them. ` +
        'Do not store results between calls.',
      files: { 'kernel.js': STARTER, ...given },
      readOnly: Object.keys(given),
      sources: ['kernel.js'],
      examples: [],
      visible: runOf(1),
      hidden: runOf(settings.rounds),
    };
  }

  return createCodingEnvironment({ challengeOf }, settings);
}
