import { basename, isAbsolute, join, resolve } from 'node:path';
import type { Tokenizer } from '@temperkit/chat';
import { imagesOf, QUANTIZATION_REPORT, tryParseJson } from '@temperkit/core';
import { readRun, readSummary } from '@temperkit/pipeline';
import { readMetrics, readStages, readWarnings } from '@temperkit/trainer';
import { z } from 'zod';
import { stagesInFormat1, stagesOf, thin } from './curves.ts';
import { ifPresent } from './files.ts';
import { readGroups } from './groups.ts';
import type { Quantization, Report } from './report.ts';
import { withScorepads } from './scorepads.ts';
import { thumbnailsOf } from './thumbnails.ts';
import { warningsOf } from './warnings.ts';

const MOST_POINTS = 200;
const MOST_TENSORS = 12;

const errorSchema = z.object({ relativeError: z.number(), saturatedShare: z.number(), zeroedShare: z.number() });
const quantizationSchema = z.object({
  scaleRule: z.string(),
  tensors: z.array(errorSchema.extend({ name: z.string() })),
  total: errorSchema.extend({ count: z.number(), bytes: z.number() }),
});

async function readQuantization(model: string): Promise<Quantization | undefined> {
  const text = await ifPresent(join(model, QUANTIZATION_REPORT), (file) => file.readFile('utf8'));
  const errors = tryParseJson(text ?? '', quantizationSchema);
  return errors && { ...errors, tensors: errors.tensors.slice(0, MOST_TENSORS) };
}

/** A report gets passed around, and its author's folders are nobody's business. */
const withoutFolders = (text: string): string => text.replace(/(?<=^|[\s("'])\/(?:[^/\n:,]+\/)+/g, '');

export interface ReadOptions {
  /** Gives the run's tokenizer, if it can. It is asked only once there are tokens to colour by their distillation reward. */
  tokenizer?(): Promise<Tokenizer | undefined>;
}

/** Reads a run folder without locking it, so the run may still be going. */
export async function readReport(directory: string, options: ReadOptions = {}): Promise<Report> {
  const { recipe } = await readRun(directory);
  const summary = await readSummary(directory);
  const lines = await readMetrics(directory);
  const stages = stagesOf(lines, (await readStages(directory)) ?? stagesInFormat1(lines, recipe));
  const tokenizer = stages.some(({ kind }) => kind === 'mopd') ? await options.tokenizer?.() : undefined;
  const groups = await Promise.all(stages.map((stage) => readGroups(directory, stage, tokenizer)));
  const images = groups.flat().flatMap(({ attempts }) => attempts.flatMap(({ turns }) => turns.flatMap(imagesOf)));
  const { base } = recipe.model;
  return {
    formatVersion: 1,
    name: basename(resolve(directory)),
    base: isAbsolute(base) ? basename(base) : base,
    seed: recipe.seed,
    result: summary && {
      seconds: summary.seconds,
      maxLogprobGap: summary.maxLogprobGap,
      comparedTokens: summary.comparedTokens,
      scores: summary.evals,
      agreements: summary.judges?.flatMap(({ domain, calibration }) =>
        calibration ? { domain, ...calibration.agreement } : [],
      ),
      drafts: summary.drafts,
    },
    warnings: [
      ...warningsOf(stages, summary?.evals ?? []),
      ...(await readWarnings(directory)).map((message) => ({ kind: 'run' as const, message: withoutFolders(message) })),
    ],
    stages: stages.map((stage) => ({ ...stage, steps: thin(stage.steps, MOST_POINTS) })),
    groups: await withScorepads(directory, groups.flat()),
    ...(images.length > 0 && { thumbnails: await thumbnailsOf(directory, images) }),
    quantization: summary?.model.directory
      ? await readQuantization(join(directory, summary.model.directory))
      : undefined,
  };
}
