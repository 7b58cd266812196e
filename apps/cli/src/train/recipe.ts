/** The recipe that a file's contents call for, before it is sized to a machine or a time. */
import type { RecipeInput } from '@temperkit/pipeline';
import type { Contents, Kind } from './contents.ts';

/** The section that trains each kind of file, and the key that limits its steps. */
export const STAGES = {
  labels: { section: 'sft', stepsKey: 'sft.maxSteps' },
  conversations: { section: 'sft', stepsKey: 'sft.maxSteps' },
  pairs: { section: 'dpo', stepsKey: 'dpo.maxSteps' },
  problems: { section: 'rl', stepsKey: 'rl.steps' },
} as const satisfies Record<Kind, object>;

export interface Source {
  base: string;
  template?: string;
  parameters: number;
  file: string;
  encoding?: string;
}

/** A small file is passed over several times, until about this many rows have been trained on. */
const ROWS_TO_TRAIN = 1500;
const MOST_EPOCHS = { labels: 6, conversations: 3, pairs: 2 };
/** Beyond a label's own, for what a template adds to a reply. */
const SPARE_TOKENS = 12;

const rounded = (value: number): number => Number(value.toPrecision(2));

export function recipeFor({ kind, rows, map, verifier, answers }: Contents, source: Source): RecipeInput {
  const { base, template, parameters, file, encoding } = source;
  const reading = { ...(Object.keys(map).length > 0 && { map }), ...(encoding && { encoding }) };
  const share = (usual: number, mostRows: number): number => rounded(Math.min(usual, mostRows / rows));
  // The rates are those of a model of 135M parameters. A wider one needs less.
  const rate = (atSmall: number): number =>
    rounded(atSmall * Math.min(1, Math.max(0.2, Math.sqrt(135e6 / parameters))));
  const common = {
    model: { base, ...(template && { template }), lora: { rank: 16 } },
    runtime: { matmul: 'int16' },
  } as const;

  if (kind === 'problems') {
    const holdOut = { validation: share(0.1, 100), test: share(0.2, 200) };
    return {
      ...common,
      domains: { problems: { train: file, ...reading, holdOut, verifier } },
      rollouts: { groups: 4, groupSize: 8 },
      rl: { steps: 60, learningRate: rate(1e-4), validationSamples: 0 },
      eval: { greedy: 'only' },
    };
  }
  const epochs = Math.min(MOST_EPOCHS[kind], Math.ceil(ROWS_TO_TRAIN / rows));
  const learningRate = rate({ labels: 1e-3, conversations: 5e-4, pairs: 1e-4 }[kind]);
  const training = { data: file, ...reading, epochs, learningRate, schedule: 'wsd' } as const;
  if (kind === 'labels') {
    return {
      ...common,
      model: { ...common.model, decodeGreedily: true },
      sft: training,
      domains: { labels: { train: file, ...reading, holdOut: { test: share(0.2, 500) }, verifier: 'exact' } },
      eval: { greedy: 'only', maxTokens: answers.longest + SPARE_TOKENS },
    };
  }
  return { ...common, [STAGES[kind].section]: { ...training, validation: share(0.1, 200) }, eval: { split: 'none' } };
}
