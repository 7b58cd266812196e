/** Checks on what callers send a model. Each error names the call, the row and the position. */
import {
  InputError,
  type LikeliestRequest,
  type Media,
  maskedPositions,
  mediaOf,
  type Row,
  type SampleRequest,
  type ScoreRequest,
} from '@temperkit/core';
import { mediaSchema } from '@temperkit/images';
import { objectiveGradient } from '@temperkit/rl';
import { z } from 'zod';
import type { Scored } from './learning/micro-batches.ts';
import type { Architecture } from './models/architecture.ts';
import { parseAs } from './parse.ts';

type Limits = Pick<Architecture, 'name' | 'vocabularySize' | 'contextLength' | 'vision'>;

/** Colder than this, logits divided by the temperature could overflow. */
const temperature = z.number().min(1e-6).max(1e6);
const isArrayLike = (value: unknown): value is ArrayLike<number> =>
  typeof value === 'object' && value !== null && 'length' in value;
const numbers = z.custom<ArrayLike<number>>(isArrayLike, 'expected an array of numbers');
const media = z.array(mediaSchema).optional();
const trustRegion = {
  samplerLogprobs: numbers,
  ratioBounds: z.tuple([z.number(), z.unknown()]),
  logRatioPenalty: z.number(),
};

const sampleSchema = z.object({
  prompt: numbers,
  media,
  maxTokens: z.union(
    [z.int().nonnegative(), z.literal(Number.POSITIVE_INFINITY)],
    'expected a whole number, 0 or more',
  ),
  seed: z.number(),
  temperature: z.union([z.literal(0), temperature], 'expected 0, or from 1e-6 to 1e6').optional(),
  topP: z.number().gt(0).max(1).optional(),
  topK: z.int().positive().optional(),
  stop: z.array(z.int()).optional(),
  constraint: z
    .object({
      schema: z.looseObject({}),
      lenient: z.boolean().optional(),
      suffix: z.string().optional(),
      spellings: z.object({ bytes: z.instanceof(Uint8Array), offsets: z.instanceof(Uint32Array) }),
      start: z.int().nonnegative(),
      opening: z.array(z.int()).optional(),
      closing: z.array(z.int()).min(1),
    })
    .optional(),
  keepCacheSince: z.int().nonnegative().optional(),
});
const scoreSchema = z.object({
  tokens: numbers,
  media,
  positions: numbers.optional(),
  temperature: temperature.default(1),
});
const cutSchema = z.object({ count: z.int().min(1), minProbability: z.number().min(0).max(1) });
const rowSchema = z.object({
  tokens: numbers,
  media,
  mask: numbers,
  temperature,
  objective: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('weights'), weights: numbers, supervised: z.boolean().optional() }),
    z.object({ kind: z.literal('policy'), advantages: numbers, ...trustRegion }),
    z.object({ kind: z.literal('distill'), teacherLogprobs: numbers, maxReward: z.unknown(), ...trustRegion }),
  ]),
});

function checkRange(place: string, values: ArrayLike<number>, least: number, most: number, what: string): void {
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? Number.NaN;
    if (Number.isInteger(value) && value >= least && value <= most) continue;
    throw new InputError(`${place}[${i}] is ${values[i]}, but ${what} are whole numbers from ${least} to ${most}.`);
  }
}

export function checkTokens(place: string, tokens: ArrayLike<number>, { vocabularySize, contextLength }: Limits): void {
  if (tokens.length === 0) throw new InputError(`${place} is empty. A model needs at least one token to start from.`);
  if (tokens.length > contextLength) {
    throw new InputError(`${place} has ${tokens.length} tokens, but the model's context holds ${contextLength}.`);
  }
  checkRange(place, tokens, 0, vocabularySize - 1, "this model's token ids");
}

/** A tile's worth of image tokens with no image would be read as text, so a table that was left behind is refused too. */
function checkMedia(place: string, tokens: ArrayLike<number>, media: readonly Media[] = [], limits: Limits): void {
  const { name, vision } = limits;
  if (!vision) {
    if (media.length === 0) return;
    throw new InputError(`${place} has images, but this ${name} model reads only text here.`);
  }
  const { token, tokensPerTile } = vision;
  const left = Array.from(tokens, (id) => id === token);
  const isTile = (start: number): boolean =>
    left.slice(start, start + tokensPerTile).filter(Boolean).length === tokensPerTile;
  for (const start of media.flatMap(({ starts }) => starts)) {
    if (!isTile(start)) {
      throw new InputError(
        `${place}: media has a tile at ${start}, where ${tokensPerTile} tokens of the id ${token} do not start.`,
      );
    }
    left.fill(false, start, start + tokensPerTile);
  }
  const bare = left.findIndex((is, position) => is && isTile(position));
  if (bare >= 0) throw new InputError(`${place} has an image's tokens at ${bare}, but "media" has no image for them.`);
}

function checkConstraint({ constraint, prompt, stop = [] }: SampleRequest, { vocabularySize }: Limits): void {
  if (!constraint) return;
  const { spellings, start, opening = [], closing } = constraint;
  const { bytes, offsets } = spellings;
  const refuse = (fault: string): never => {
    throw new InputError(`sample: constraint.${fault}.`);
  };
  for (const [name, ids] of Object.entries({ opening, closing })) {
    checkRange(`sample: constraint.${name}`, ids, 0, vocabularySize - 1, "this model's token ids");
  }
  if (start > prompt.length) refuse(`start is ${start}, but the prompt has ${prompt.length} tokens`);
  if ([...opening, ...closing].findIndex((id) => stop.includes(id)) !== opening.length + closing.length - 1) {
    refuse('closing must end with a token of "stop", and none may come before it');
  }
  if (offsets.at(-1) !== bytes.length || offsets.some((offset, id) => offset < (offsets[id - 1] ?? 0))) {
    refuse('spellings.offsets must rise to the number of bytes');
  }
  const spelled = stop.find((id) => (offsets[id + 1] ?? 0) > (offsets[id] ?? Infinity));
  if (spelled !== undefined) refuse(`spellings gives text to stop token ${spelled}, which could cut the JSON short`);
  if ((offsets[vocabularySize] ?? bytes.length) < bytes.length) {
    refuse(`spellings has more tokens than the model's ${vocabularySize}`);
  }
}

export function checkSample(request: SampleRequest, limits: Limits): void {
  const { prompt, media } = parseAs(sampleSchema, request, 'sample');
  // A prompt that fills the context is no error: it stops at once, for the reason `context`.
  checkTokens('sample: prompt', prompt, { ...limits, contextLength: Number.POSITIVE_INFINITY });
  checkMedia('sample: prompt', prompt, media, limits);
  checkConstraint(request, limits);
}

export function checkScore(request: ScoreRequest, limits: Limits): Scored {
  const { tokens, media, positions, temperature } = parseAs(scoreSchema, request, 'score');
  checkTokens('score: tokens', tokens, limits);
  checkMedia('score', tokens, media, limits);
  if (positions) checkRange('score: positions', positions, 1, tokens.length - 1, 'the positions that can be scored');
  return {
    tokens,
    ...mediaOf({ media }),
    temperature,
    positions: positions ?? Array.from({ length: tokens.length - 1 }, (_, i) => i + 1),
  };
}

export const checkCut = (request: LikeliestRequest) => parseAs(cutSchema, request, 'likeliest');

export function checkRow(row: Row, index: number, limits: Limits): Scored {
  const place = `accumulate: row ${index}`;
  const { tokens, media, mask, temperature, objective } = parseAs(rowSchema, row, place);
  checkTokens(`${place}: tokens`, tokens, limits);
  if (mask.length !== tokens.length) {
    throw new InputError(`${place}: mask has ${mask.length} values for ${tokens.length} tokens. Give one per token.`);
  }
  if (mask[0]) throw new InputError(`${place}: mask[0] is set, but nothing predicts the first token.`);
  const positions = maskedPositions(mask);
  // The model may itself have written the token that stands for an image.
  const given = Array.from(tokens, (id, position) => (mask[position] ? -1 : id));
  checkMedia(place, given, media, limits);
  for (const [name, values] of Object.entries(objective)) {
    if (name === 'ratioBounds' || !isArrayLike(values) || values.length === positions.length) continue;
    throw new InputError(
      `${place}: objective.${name} has ${values.length} values for ${positions.length} trained tokens.`,
    );
  }
  // The objective's settings are checked with its gradient. Ask for one now, before any gradient has been added.
  objectiveGradient(row.objective, [], 0);
  return { tokens, ...mediaOf({ media }), positions, temperature, sampled: objective.kind !== 'weights' };
}
