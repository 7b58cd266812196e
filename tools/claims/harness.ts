/** The calendar agent goes on with demonstrations in its own harness, or in redrawn ones, and is tested in a strange one. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jsonLines } from '@temperkit/core';
import { MODULES, PRESETS } from '@temperkit/harness';
import { findCheckpoint } from '@temperkit/pipeline';
import { drawTrainTasks } from '../../examples/calendar/dataset.ts';
import { type Claim, exampleRun, exported, transcriptsOf } from './claim.ts';
import { runContest, type Side } from './contest.ts';

const SOLVER = fileURLToPath(new URL('../../examples/calendar/solver.ts', import.meta.url));
const UNSEEN = fileURLToPath(new URL('unseen-harnesses.ts', import.meta.url));

const ONE = Object.fromEntries(
  Object.entries({ ...PRESETS.minimal, prompt: 'none' }).map(([kind, name]) => [kind, [name]]),
);
const REDRAWN = {
  ...ONE,
  prompt: ['none', 'brief', 'hermes'],
  names: Object.keys(MODULES.names),
  results: Object.keys(MODULES.results),
};
const HELD_OUT = {
  validation: { tasks: 40, prompt: 'kimi-code' },
  test: { tasks: 60, prompt: 'claude-code' },
};

/** As many as the agent needs in its own harness. A lost one uses all that it is given. */
const TURNS = 6;

export const harness: Claim = async (context) => {
  const { runtime, out, scaled } = context;
  const { run, domain } = await exampleRun(context, 'calendar');
  const base = await exported(context, run, 'start');
  const train = join(out, 'train.jsonl');
  await writeFile(train, jsonLines(drawTrainTasks(scaled(400))));
  const limits = domain.harness?.limits;

  // Rows of one harness share their opening, so it has time for more of them.
  const sideOf = (from: Record<string, string[]>, tasks: number): Side => ({
    // On validation, 6e-4 is better for neither side.
    rates: [2e-4],
    stage: 'sft',
    recipe: (learningRate) => ({
      model: { base, lora: { rank: 32 } },
      domains: { calendar: { environment: domain.environment, train, harness: { from, limits } } },
      synthesize: { solver: SOLVER, keepTurns: 'turns', tasks: scaled(tasks) },
      sft: { batchSize: 3, learningRate, warmupSteps: 4 },
    }),
  });

  return runContest(
    {
      metric: 'share passed in an unseen harness',
      sides: { redrawn: sideOf(REDRAWN, 120), one: sideOf(ONE, 180) },
      seeds: [0],
      async score(run, split) {
        const { tasks, prompt } = HELD_OUT[split];
        const harness = { modules: UNSEEN, from: [{ prompt, names: split, results: split }], limits: { turns: TURNS } };
        const settings = {
          domains: { calendar: { ...domain, harness } },
          split,
          tasks: scaled(tasks),
          maxTokens: scaled(320),
        };
        const transcripts = await transcriptsOf(context, await findCheckpoint(run), settings);
        return transcripts.map(({ task, reward }) => ({ cluster: task, value: reward ?? 0 }));
      },
    },
    runtime,
    out,
  );
};
