import {
  type CheckpointRef,
  type Effort,
  InputError,
  type OpenOptions,
  type QatOptions,
  type Runtime,
  untilAborted,
} from '@temperkit/core';
import { GRACE_MS } from '@temperkit/environments';
import { leaksIn, warningsOf } from '../data/report.ts';
import { parseSettings } from '../recipe/parse.ts';
import { withReplyCap } from '../recipe/reply-cap.ts';
import type { RecipeInput } from '../recipe/schema.ts';
import type { RunEvent } from '../results/events.ts';
import type { EvalResult, Transcript } from '../results/summary.ts';
import { RUN_DATE } from '../settings/common.ts';
import { managedJudge } from '../settings/judge.ts';
import type { TemplateSettings } from '../settings/template.ts';
import { scoreAll } from '../stages/eval/scoring.ts';
import { startJudges } from '../stages/shared/judges.ts';
import { deferring, loadInputs } from './inputs.ts';
import { reportsOf } from './stages.ts';

type EvalInput = NonNullable<RecipeInput['eval']>;

/** The settings mean what they do in a recipe's `eval` section. */
export interface EvaluateOptions
  extends TemplateSettings,
    Omit<EvalInput, 'split' | 'base' | 'experts' | 'headlineSamples'> {
  runtime: Runtime;
  base: string;
  checkpoint?: CheckpointRef;
  qat?: boolean | QatOptions;
  quantize?: OpenOptions['quantize'];
  draft?: OpenOptions['draft'];
  /** What the results call the model. Default `model`. */
  name?: string;
  /** As in a recipe, with paths relative to the working directory. Only the tasks of `split` are scored. */
  domains: NonNullable<RecipeInput['domains']>;
  split?: 'test' | 'validation';
  /** The efforts to ask for, each in turn. By default none is asked for. */
  efforts?: readonly (Effort | null)[];
  /** For a domain with a judge: the checkpoint of `base` to score against, or `{}` for `base`, and how it is sampled. */
  coldStart?: { checkpoint?: CheckpointRef; temperature?: number; maxTokens?: number };
  maxPromptTokens?: number;
  seed?: number;
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
  /** Called with each attempt, as soon as it is graded. */
  onTranscript?: (transcript: Transcript) => void | Promise<void>;
}

/** Scores one model as a run's final evaluation does. With the same settings and seed it returns the same numbers. */
export async function evaluate(options: EvaluateOptions): Promise<EvalResult[]> {
  const { runtime, base, checkpoint, name = 'model', split = 'test', efforts = [], signal, onEvent } = options;
  const { template, templateVariables, toolDeclaration, toolCalls, splitImages, date = RUN_DATE } = options;
  const { samples, greedy, by, tasks, temperature, topP, maxTokens, maxPromptTokens, seed, coldStart } = options;
  const domains = Object.entries(options.domains).flatMap(([key, domain]): [string, object][] => {
    const { train, validation: _validation, test, holdOut, generate, ...grading } = domain;
    if (domain[split]) return [[key, { ...grading, test, [split]: domain[split] }]];
    if (generate?.[split]) return [[key, { ...grading, generate }]];
    return holdOut?.[split] ? [[key, { ...grading, train, holdOut }]] : [];
  });
  if (domains.length === 0)
    throw new InputError(`There is nothing to evaluate on: no domain has a ${split} file or hold-out.`);

  const settings = { split, samples, greedy, by, tasks, temperature, topP, maxTokens };
  const recipe = parseSettings(
    {
      model: {
        base,
        qat: options.qat,
        quantize: options.quantize,
        template,
        templateVariables,
        toolDeclaration,
        splitImages,
        toolCalls,
        date,
      },
      seed,
      domains: Object.fromEntries(domains),
      rollouts: { maxPromptTokens, temperature: coldStart?.temperature, maxTokens: coldStart?.maxTokens },
      eval: settings,
      export: false,
    },
    { source: 'evaluate' },
  );
  const [judged] = Object.entries(recipe.domains).find(([, domain]) => managedJudge(domain)) ?? [];
  if (judged && !coldStart) {
    throw new InputError(
      `domains.${judged}.judge scores a model against its cold start. Evaluate a run folder, or give coldStart.`,
    );
  }
  const emit = onEvent ?? (() => {});
  return deferring(async (defer) => {
    const inputs = await untilAborted(loadInputs(recipe, { runtime, signal, emit, defer }), signal, GRACE_MS);
    const model = { base: recipe.model.base, qat: recipe.model.qat, quantize: recipe.model.quantize };
    if (checkpoint) await runtime.verify?.({ base: model.base, checkpoint });
    inputs.recipe = withReplyCap(recipe, inputs, 0);
    const reports = reportsOf(inputs, []);
    for (const leak of leaksIn(reports)) emit({ type: 'warning', ...leak });
    for (const message of new Set([...reports.flatMap(warningsOf), ...inputs.warnings])) {
      emit({ type: 'warning', message });
    }

    const open = { ...model, checkpoint, draft: options.draft };
    const subject = {
      model: name,
      open,
      samples: recipe.eval.samples,
      prompted: true,
      ...(efforts.length > 0 && { efforts }),
    };
    const stopJudges = startJudges(inputs, {
      coldStart: () => ({ model: { ...model, checkpoint: coldStart?.checkpoint }, identity: null }),
    });
    const scored = await scoreAll(inputs, recipe.eval, [subject], options.onTranscript).finally(stopJudges);
    return scored.map(({ result }) => result);
  });
}
