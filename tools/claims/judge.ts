/** Local judges under the `choice` protocol, on LLMBar's natural pairs: one as it comes, and a smaller one before and after training. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createChatModel, loadChatFormat } from '@temperkit/chat';
import { jsonLines, type Observation, type OpenOptions } from '@temperkit/core';
import { findCheckpoint, runRecipe } from '@temperkit/pipeline';
import { choiceConversations, choiceJudge, gradeGroups, type LabeledPair } from '@temperkit/reward-judge';
import { readPairs } from '../../packages/pipeline/src/judge/pairs.ts';
import { type Claim, type ClaimContext, trainingOnly } from './claim.ts';
import { labeledPairs } from './questions.ts';
import { compared, meanOf, resultOf, type SideResult, stored } from './result.ts';

const [LARGER, SMALLER] = ['ibm-granite/granite-3.3-2b-instruct', 'HuggingFaceTB/SmolLM2-360M-Instruct'];

/** For each pair, 1 if the judge prefers what the label does, and ½ for a tie. */
async function agreement(
  { runtime }: ClaimContext,
  options: OpenOptions,
  pairs: readonly LabeledPair[],
): Promise<Observation[]> {
  const format = await loadChatFormat((await runtime.describe(options.base)).directory);
  const model = await runtime.open(options);
  const groups = pairs.map(({ prompt, a, b, label }) => ({ prompt, candidates: label === 'a' ? [a, b] : [b, a] }));
  const { judgments } = await gradeGroups(choiceJudge(createChatModel({ model, format })), groups).finally(() =>
    model.close(),
  );
  return judgments.map((judgment, i) => {
    const value = judgment?.rewards[0];
    if (typeof value === 'number') return { cluster: String(i), value };
    throw new Error(`${options.base} gave pair ${i + 1} no verdict: ${judgment?.failure?.reason}`);
  });
}

export const judge: Claim = async (context) => {
  const { runtime, out, benchmark, scaled } = context;
  const { pairs: natural } = await readPairs(benchmark('llmbar/natural.jsonl'), {});
  const sets = { natural: natural.slice(0, scaled(natural.length)), generated: labeledPairs('test', scaled(60)) };

  const [data, run] = [join(out, 'train.jsonl'), join(out, 'trained')];
  const conversations = labeledPairs('train', scaled(240)).flatMap(choiceConversations);
  await writeFile(data, jsonLines(conversations.map((messages) => ({ messages }))));
  const recipe = trainingOnly({
    model: { base: SMALLER, lora: { rank: 16 } },
    sft: { data, batchSize: 6, learningRate: 5e-4 },
  });
  await runRecipe({ recipe, runtime, out: run });

  const { base, checkpoint } = await findCheckpoint(run);
  const judges = { larger: { base: LARGER }, trained: { base, checkpoint }, untrained: { base } };
  async function against(set: keyof typeof sets, names: readonly (keyof typeof judges)[]) {
    const chance = sets[set].map((_, i) => ({ cluster: String(i), value: 0.5 }));
    const sides: [string, SideResult][] = [];
    for (const name of names) {
      const own = await stored(join(out, `${name}.${set}.${chance.length}.json`), () =>
        agreement(context, judges[name], sets[set]),
      );
      console.error(`${name}: ${meanOf(own).toFixed(3)} on the ${set} pairs`);
      sides.push([name, compared(own, chance)]);
    }
    return resultOf(`agreement on ${set} pairs`, [...sides, ['chance', compared(chance, chance)]]);
  }
  const also = await against('generated', ['trained', 'untrained']);
  return { ...(await against('natural', ['larger', 'trained', 'untrained'])), also };
};
