import { join } from 'node:path';
import type { Tokenizer } from '@temperkit/chat';
import { imagesOf } from '@temperkit/core';
import { type Recipe, readRun, readSummary } from '@temperkit/pipeline';
import { type ChunkContext, listChunks, packChunk, withContent } from './chunks.ts';
import { readOverview } from './overview.ts';
import { readQuantization } from './quantization.ts';
import { replyTablesOf } from './replies.ts';
import type { Compared, Report } from './report.ts';
import { openAudit } from './scorepads.ts';
import { differencesOf } from './settings.ts';
import { thumbnailsOf } from './thumbnails.ts';

const MOST_REPLY_IMAGES = 100;
const USUAL_PASS_REWARD = 0.5;

export interface ReadOptions {
  /** Returns the run's tokenizer, if it can. It is asked only once there are tokens to colour by their distillation reward. */
  tokenizer?(): Promise<Tokenizer | undefined>;
  /** Another run folder, whose settings, scores and curves are set beside this one's. */
  compareWith?: string;
  /** Leaves the attempts out, for a server that reads them with `readAttempts` as its page asks. */
  withoutAttempts?: boolean;
}

function contextOf(directory: string, { domains }: Recipe, options: ReadOptions): ChunkContext {
  let loading: Promise<Tokenizer | undefined> | undefined;
  return {
    directory,
    audit: openAudit(directory),
    passReward: (domain) => domains[domain]?.passReward ?? USUAL_PASS_REWARD,
    tokenizer: async () => (loading ??= options.tokenizer?.()),
  };
}

async function compare(recipe: Recipe, directory: string): Promise<Compared> {
  const { recipe: other } = await readRun(directory);
  return {
    ...(await readOverview(directory, other, await readSummary(directory))),
    settings: differencesOf(recipe, other),
  };
}

/** Reads a run folder without locking it, so the run may still be going. */
export async function readReport(directory: string, options: ReadOptions = {}): Promise<Report> {
  const { recipe } = await readRun(directory);
  const summary = await readSummary(directory);
  const overview = await readOverview(directory, recipe, summary);
  const context = contextOf(directory, recipe, options);
  const logs = await Promise.all(overview.stages.map(({ id }) => listChunks(directory, id)));
  // Those of a run that is no longer finished are of weights that it has forgotten.
  const replies = summary ? await replyTablesOf(directory, context.passReward) : [];
  const images = replies.flatMap(({ tasks }) =>
    tasks.flatMap(({ prompt, replies }) =>
      [...prompt, ...replies.flatMap((each) => each?.turns ?? [])].flatMap(imagesOf),
    ),
  );
  return {
    formatVersion: 1,
    ...overview,
    chunks: options.withoutAttempts ? logs.flat() : await withContent(context, logs),
    replies,
    thumbnails: await thumbnailsOf(directory, images, MOST_REPLY_IMAGES),
    quantization: summary?.model.directory
      ? await readQuantization(join(directory, summary.model.directory))
      : undefined,
    other: options.compareWith === undefined ? undefined : await compare(recipe, options.compareWith),
  };
}

/** The `content` of one of a report's `chunks`. */
export async function readAttempts(
  directory: string,
  chunk: string,
  options: ReadOptions = {},
): Promise<string | undefined> {
  return packChunk(contextOf(directory, (await readRun(directory)).recipe, options), chunk);
}
