/** A real mixture is fine-tuned on GSM8K with its experts in MXFP4, or in 16 bits and quantised afterwards. */
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { encodeConversation, loadChatFormat } from '@temperkit/chat';
import {
  draw,
  jsonLines,
  type Message,
  maskedPositions,
  mean,
  type Observation,
  type OpenOptions,
} from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { readConversations } from '@temperkit/data';
import { findCheckpoint } from '@temperkit/pipeline';
import type { Claim } from './claim.ts';
import { runContest, type Side } from './contest.ts';
import { compared, resultOf, stored } from './result.ts';

const BASE = 'ibm-granite/granite-3.1-1b-a400m-instruct';
const ROWS = { train: 126, validation: 12, test: 96 };
/** Without one, Granite's template writes its own, with today's date. */
const SYSTEM: Message = { role: 'system', content: 'Solve the problem.' };

export const qat: Claim = async ({ runtime, out, benchmark, scaled }) => {
  const read = async (file: string, count: number): Promise<Message[][]> => {
    const { conversations } = await readConversations(benchmark(file), {
      map: { prompt: 'question', completion: 'answer' },
    });
    return draw(conversations, count, 0).map(({ messages }) => [SYSTEM, ...messages]);
  };
  const train = await read('gsm8k/train.jsonl', scaled(ROWS.train) + scaled(ROWS.validation));
  const heldOut = {
    validation: train.splice(0, scaled(ROWS.validation)),
    test: await read('gsm8k/test.jsonl', scaled(ROWS.test)),
  };
  const data = join(out, 'train.jsonl');
  await writeFile(data, jsonLines(train.map((messages) => ({ messages }))));
  const format = await loadChatFormat((await runtime.describe(BASE)).directory);

  /** Each solution's mean loss. */
  async function losses(options: OpenOptions, rows: Message[][]): Promise<Observation[]> {
    const model = await runtime.open(options);
    const scores = rows
      .flatMap((messages) => encodeConversation(format, messages))
      .map(async ({ tokens, mask }, row) => {
        const positions = maskedPositions(mask);
        return { cluster: String(row), value: -mean([...(await model.score({ tokens, positions }))]) };
      });
    return Promise.all(scores).finally(() => model.close());
  }

  const sideOf = (qat: boolean): Side => ({
    rates: [1.5e-4, 4e-4],
    stage: 'sft',
    recipe: (learningRate) => ({
      model: { base: BASE, lora: { rank: 8 }, qat },
      sft: { data, batchSize: 3, warmupSteps: 3, learningRate },
    }),
  });
  const result = await runContest(
    {
      metric: 'held-out loss',
      lowerIsBetter: true,
      sides: { qat: sideOf(true), afterwards: sideOf(false) },
      seeds: [0],
      async score(run, split) {
        const { base, checkpoint } = await findCheckpoint(run);
        if (split === 'validation') return losses({ base, checkpoint, qat: true }, heldOut.validation);
        const directory = join(run, 'model');
        await rm(directory, { recursive: true, force: true });
        await runtime.export({ base, checkpoint, qat: true, directory });
        return losses({ base: directory }, heldOut.test);
      },
    },
    runtime,
    out,
  );

  const { afterwards } = result.sides;
  if (!afterwards) return result;
  const { base, checkpoint } = await findCheckpoint(afterwards.run);
  const unquantized = await stored(join(afterwards.run, `16-bit.${digest(heldOut.test)}.json`), () =>
    losses({ base, checkpoint }, heldOut.test),
  );
  const cost = compared(unquantized, afterwards.observations);
  return {
    ...result,
    also: resultOf('the same, of one fine-tuning', [
      ['16-bit', cost],
      ['quantised', compared(afterwards.observations, afterwards.observations)],
    ]),
    more: { 'share of that cost which QAT wins back': (result.with - result.without) / cost.difference },
  };
};
