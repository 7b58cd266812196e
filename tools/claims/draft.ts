/** Draft heads for the reasoner under the LK loss and the LK paper's mixture, against KL. */
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadChatFormat } from '@temperkit/chat';
import { type DraftLossName, draw, EFFORTS } from '@temperkit/core';
import { readTasks } from '@temperkit/data';
import { findCheckpoint } from '@temperkit/pipeline';
import { openSide, type Request, race, rateOf, requestsFor, requireSame } from '../bench/draft-race.ts';
import { acceptanceByPosition, acceptanceLength } from '../draft/acceptance.ts';
import { type Claim, exampleRun, exported } from './claim.ts';
import { type Contest, type HeldOut, runContest, type Side } from './contest.ts';

const TASKS = { validation: 32, test: 96 };
const TIMED_TASKS = 24;
/** A larger batch would be given shorter drafts. */
const BATCH = 32;

export const draft: Claim = async (context) => {
  const { runtime, out, scaled } = context;
  const { run, domain } = await exampleRun(context, 'reasoning');
  const base = await exported(context, run, 'target');
  const format = await loadChatFormat(base);
  const maxTokens = scaled(200);

  const requestsFrom = async (split: HeldOut): Promise<Request[]> =>
    requestsFor(format, draw((await readTasks(domain[split])).tasks, scaled(TASKS[split]), 0), maxTokens);
  const headOf = async (run: string) => (await findCheckpoint(run)).draft;
  const sideOf = (loss: DraftLossName): Side => ({
    rates: [3e-3, 1e-2],
    stage: 'draft',
    recipe: (learningRate) => ({
      model: { base },
      domains: { reasoning: domain },
      draft: {
        ...{ loss, learningRate, maxTokens },
        ...{ prompts: scaled(360), samples: 1, efforts: [...EFFORTS], vocabulary: 2048, batchSize: 8 },
      },
    }),
  });

  const samples = new Map<number, string>();
  const contest: Contest = {
    metric: 'acceptance length',
    sides: { lk: sideOf('lk'), hybrid: sideOf('hybrid'), kl: sideOf('kl') },
    seeds: [0],
    // A seed's runs would all sample the same replies.
    onStart(run, seed) {
      const [own, known] = [join(run, 'samples'), samples.get(seed)];
      if (known && existsSync(known) && !existsSync(own)) cpSync(known, own, { recursive: true });
      samples.set(seed, own);
    },
    // Under the rule `match` every head drafts for the very same replies.
    async score(run, split) {
      const side = await openSide(runtime, { base, draft: { directory: await headOf(run), length: 7 } }, 1);
      await race([side], await requestsFrom(split), BATCH).finally(() => side.model.close());
      return side.samples.map((sample, i) => ({
        cluster: String(i),
        value: acceptanceLength(acceptanceByPosition([sample])),
      }));
    },
  };
  const result = await runContest(contest, runtime, out);

  const more: Record<string, number> = {};
  const plain = await openSide(runtime, { base, draft: false });
  const drafted = await Promise.all(
    Object.entries(result.sides).map(async ([name, { run }]) => ({
      name,
      side: await openSide(runtime, { base, draft: { directory: await headOf(run) } }),
    })),
  );
  await race([plain, ...drafted.map(({ side }) => side)], (await requestsFrom('test')).slice(0, TIMED_TASKS), 1);
  more['plain decoding, in tokens per second'] = rateOf(plain);
  for (const { name, side } of drafted) {
    requireSame(name, side, plain);
    more[`${name}, as a multiple of that`] = rateOf(side) / rateOf(plain);
  }
  return { ...result, more };
};
