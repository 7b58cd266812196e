import { InputError, type Message, parseInput, type Sandbox } from '@temperkit/core';
import { z } from 'zod';

export interface Candidate {
  text: string;
  /** What is held against the group's `baseLength`. By default the text's characters. */
  length?: number;
  /** What is held against the group's `baseTokens`. */
  tokens?: number;
  /** The sources that it rests on. */
  evidence?: string;
  /** What the attempt left behind. The judge works on a fork of it. */
  sandbox?: Pick<Sandbox, 'fork'>;
}

/** Attempts at one task. */
export interface Group {
  prompt: string | readonly Message[];
  candidates: readonly (string | Candidate)[];
  /** What a good candidate does. */
  criterion?: string;
  /** An answer that is known to be good. */
  reference?: string;
  /** ℓ₀, the usual length of the cold start's replies, in characters. With neither this nor `baseTokens`, no limit. */
  baseLength?: number;
  /** ℓ₀ in tokens. Every candidate then needs its `tokens`. */
  baseTokens?: number;
}

export interface Entry extends Candidate {
  /** Its place in the group. */
  index: number;
  length: number;
}

/** What every prompt says of the task, by the label that it is quoted under. */
export type Brief = Readonly<Record<string, unknown>>;

const isSandbox = (value: unknown): boolean => typeof value === 'object' && value !== null && 'fork' in value;

export const promptSchema = z.union(
  [
    z.string().regex(/\S/, 'it is empty'),
    z.array(z.object({ role: z.string(), content: z.string().nullish(), tool_calls: z.unknown().optional() })).min(1),
  ],
  'expected text, or a list of { role, content }',
);

const candidateSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { text: value } : value),
  z.object({
    text: z.string(),
    length: z.number().min(0).optional(),
    tokens: z.number().min(0).optional(),
    evidence: z.string().optional(),
    sandbox: z.custom<Pick<Sandbox, 'fork'>>(isSandbox, 'expected a sandbox').optional(),
  }),
);

const groupSchema = z.object({
  prompt: promptSchema,
  candidates: z.array(candidateSchema),
  criterion: z.string().optional(),
  reference: z.string().optional(),
  baseLength: z.number().min(0).optional(),
  baseTokens: z.number().min(0).optional(),
});

export const charactersIn = (text: string): number => [...text].length;

/** ℓ₀, and what it and the entries' lengths count. A `length` that was given has a unit that only its giver knows. */
export interface BaseLength {
  value: number;
  unit: 'characters' | 'tokens' | undefined;
}

/** Checks a group. Earlier turns' thinking is dropped from its prompt. */
export function readGroup(group: unknown): { brief: Brief; entries: Entry[]; base?: BaseLength } {
  const { prompt, candidates, criterion, reference, baseLength, baseTokens } = parseInput(
    groupSchema,
    group,
    'The group',
  );
  const unmeasured = candidates.findIndex(({ length }) => length === undefined);
  if (unmeasured >= 0 && candidates.some(({ length }) => length !== undefined)) {
    throw new InputError(
      `The group: candidates[${unmeasured}] has no length, but others do. Give all a length, or none.`,
    );
  }
  const inTokens = baseTokens !== undefined;
  if (inTokens && baseLength !== undefined) throw new InputError('The group: give baseLength or baseTokens, not both.');
  const uncounted = candidates.findIndex(({ tokens }) => tokens === undefined);
  if (inTokens && uncounted >= 0) {
    throw new InputError(`The group: candidates[${uncounted}] has no "tokens", which a limit in tokens needs.`);
  }
  const value = baseTokens ?? baseLength;
  const unit = inTokens ? 'tokens' : unmeasured >= 0 ? 'characters' : undefined;
  const task = typeof prompt !== 'string' && prompt.length === 1 ? prompt[0]?.content : prompt;
  return {
    brief: { Task: task, 'Grade by': criterion || undefined, 'A good answer': reference || undefined },
    entries: candidates.map((each, index) => ({
      ...each,
      index,
      length: (inTokens ? each.tokens : each.length) ?? charactersIn(each.text),
    })),
    base: value === undefined ? undefined : { value, unit },
  };
}

/** Throws the `InputError` that grading this group would, so that a bad row can be named before anything is spent. */
export function checkGroup(group: unknown): asserts group is Group {
  readGroup(group);
}
