/** The whole Kimi K3 recipe on a miniature of its architecture, offline. It generates its files, and is then like any other. */
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { writeTinyTokenizer, XTML_MARKERS } from '@temperkit/chat';
import { createRandom, deriveSeed, jsonLines, pick, type Random } from '@temperkit/core';
import { createHarnessPool, type HarnessConfig, type ModuleKind } from '@temperkit/harness';
import type { RecipeInput, Split } from '@temperkit/pipeline';
import { generatedFolder } from '../generated.ts';
import { type Conversation, demonstrate } from './demonstrations.ts';
import coding from './environments/coding.ts';
import office from './environments/office.ts';
import { judgeLessons, PROTOCOL, truePair } from './judging.ts';
import type { Size } from './sizes.ts';
import { functions } from './tasks/functions.ts';
import { drawFrom, type Kind, type Problem } from './tasks/kind.ts';
import { lines } from './tasks/lines.ts';
import { stock } from './tasks/stock.ts';
import { sums } from './tasks/sums.ts';
import { fixedTextOf, TASK_WORDS, VOCABULARY_ROWS } from './vocabulary.ts';

const PACKAGE = dirname(createRequire(import.meta.url).resolve('temperkit/package.json'));
export const BASE_MODEL = join(PACKAGE, 'models/mini');

/** Of the general tasks, one in five is writing. */
const KINDS = { general: [sums, sums, sums, sums, lines], office: [stock], coding: [functions] };
type Domain = keyof typeof KINDS;

export type Harnesses = Record<
  'office' | 'coding',
  { from: Partial<Record<ModuleKind, string[]>>; holdOut?: Partial<HarnessConfig>[] }
>;
const PLAIN = { context: ['keep'], skills: ['inline'], memory: ['none'] };
const prompt = ['brief', 'kimi-code', 'claude-code', 'codex', 'hermes'];
export const HARNESSES = {
  office: { from: { ...PLAIN, prompt, tools: ['shell'], subagents: ['none', 'agent', 'delegate'] } },
  coding: {
    from: { ...PLAIN, prompt, tools: ['kimi-code', 'claude-code', 'openclaw', 'hermes'], subagents: ['none'] },
  },
} satisfies Harnesses;

/** With a small epsilon AdamW moves every weight at the full rate, and from batches this small most of that is noise. */
const GENTLE = { learningRate: 5e-4, epsilon: 1e-3 };

/**
 * A budget counts all output, of which XTML's framing, a tool call and code cannot be shortened. So the more of those a
 * domain has, the nearer 1 is its low multiplier. Each leaves room for the plain style where a task's budget lies
 * halfway between that and the thorough one. In `coding` the harness alone moves the length by 3%.
 */
const MULTIPLIERS = { general: {}, office: { low: 0.95 }, coding: { high: 1.04, low: 0.96 } };

const seeded = (...key: string[]): Random => createRandom(deriveSeed('mini', ...key));

function tasksOf(domain: Domain, split: Split, count: number) {
  const random = seeded(domain, split);
  const problems = new Map<string, Problem>();
  while (problems.size < count) {
    const problem = drawFrom(pick<Kind>(KINDS[domain], random), split, random);
    problems.set(problem.key, problem);
  }
  return [...problems.values()].map(({ prompt, answer, metadata }) => ({ prompt, answer, ...metadata }));
}

async function demonstrationsOf(counts: Size['demonstrations'], harnesses: Harnesses): Promise<Conversation[]> {
  const random = seeded('demonstrations');
  const agentOf = (name: keyof Harnesses) => ({
    environment: name === 'office' ? office : coding({}),
    pool: createHarnessPool({ ...harnesses[name], seed: 0 }),
  });
  const all: Conversation[] = [];
  for (const domain of ['general', 'office', 'coding'] as const) {
    const agent = domain === 'general' ? undefined : agentOf(domain);
    for (let i = 0; i < counts[domain]; i++)
      all.push(await demonstrate(pick<Kind>(KINDS[domain], random), random, agent));
  }
  for (let i = 0; i < counts.judge; i++) all.push(...(await judgeLessons(random)));
  return all;
}

async function writeBase(folder: string, demonstrations: readonly Conversation[]): Promise<void> {
  await mkdir(folder);
  for (const name of ['config.json', 'model.safetensors']) await copyFile(join(BASE_MODEL, name), join(folder, name));
  const { vocabularySize } = await writeTinyTokenizer(folder, {
    words: [...TASK_WORDS, ...fixedTextOf(demonstrations)],
  });
  if (vocabularySize + Object.keys(XTML_MARKERS).length > VOCABULARY_ROWS) {
    throw new RangeError(
      `mini's tokenizer has grown to ${vocabularySize} ids, and its base model has ${VOCABULARY_ROWS} rows`,
    );
  }
}

export async function miniRecipe(size: Size, harnesses: Harnesses = HARNESSES) {
  const { steps } = size;
  const folder = await generatedFolder(size.name, async (draft) => {
    const write = (name: string, rows: readonly unknown[]) => writeFile(join(draft, `${name}.jsonl`), jsonLines(rows));
    const demonstrations = await demonstrationsOf(size.demonstrations, harnesses);
    await writeBase(join(draft, 'base'), demonstrations);
    await write('demonstrations', demonstrations);
    const random = seeded('pairs');
    await write(
      'pairs',
      Array.from({ length: size.pairs }, () => truePair(random)),
    );
    for (const domain of Object.keys(KINDS) as Domain[]) {
      for (const split of Object.keys(size.tasks) as Split[]) {
        await write(`${domain}-${split}`, tasksOf(domain, split, size.tasks[split]));
      }
    }
  });
  const file = (name: string) => join(folder, `${name}.jsonl`);
  const domain = (name: Domain) => ({
    environment: join(PACKAGE, `dist/mini/${name}.js`),
    train: file(`${name}-train`),
    validation: file(`${name}-validation`),
    test: file(`${name}-test`),
    multipliers: MULTIPLIERS[name],
  });
  const judge = { coldStart: true as const, ...PROTOCOL, ...(size.pairs > 0 && { calibration: file('pairs') }) };
  const limits = { turns: 3 };

  return {
    model: { base: join(folder, 'base'), template: 'xtml', qat: true },
    domains: {
      general: { ...domain('general'), judge },
      office: { ...domain('office'), harness: { ...harnesses.office, limits } },
      coding: { ...domain('coding'), harness: { ...harnesses.coding, limits } },
    },
    sft: {
      data: file('demonstrations'),
      batchSize: size.batchSize,
      optimizer: 'muon',
      learningRate: 3e-3,
      warmupSteps: 20,
      balanceExperts: true,
    },
    rollouts: { groups: 12, groupSize: 4, lambda: 0.75, maxRounds: 3, maxTokens: 128 },
    rl: {
      steps: steps.max,
      ...GENTLE,
      budgetSamples: 8,
      annealSteps: steps.anneal,
      // One unlikely token in a step of few rows gives ten times the usual gradient.
      maxGradNorm: 0.25,
      validateEvery: 18,
      validationTasks: 96,
      validationSamples: 1,
      maxScoreDrop: 0.1,
      revisitShare: 0,
      efforts: {
        max: { multiplier: null },
        high: { multiplier: 1, startMultiplier: 1.2, steps: steps.high },
        low: { multiplier: 0.88, steps: steps.low },
      },
    },
    mopd: {
      steps: steps.mopd,
      groups: 54,
      groupSize: 1,
      ...GENTLE,
      schedule: 'cosine',
      sft: {
        steps: steps.warmUp,
        batchSize: 24,
        trajectories: 400,
        optimizer: 'muon',
        learningRate: 2e-3,
        schedule: 'cosine',
      },
    },
    draft: { prompts: size.draftPrompts, samples: 1, epochs: 4, unroll: 4, learningRate: 1e-2 },
    eval: { samples: 1, base: false, greedy: 'baseline' },
  } satisfies RecipeInput;
}
