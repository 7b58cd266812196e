import { createServer, type IncomingMessage, type Server } from 'node:http';
import { applyBudget } from '@temperkit/budget-control';
import { at, messageOf } from '@temperkit/core';
import { authorize, Refusal, readJsonBody } from '@temperkit/gateway/http';
import { checkGroup, SpendingCapError } from '@temperkit/reward-judge';
import { z } from 'zod';
import type { OpenJudge } from './setup.ts';

export interface ServerOptions extends OpenJudge {
  maxBodyBytes: number;
  maxCandidates: number;
  /** Groups that may be under way at once. */
  maxGroups: number;
  /** If set, every request must carry it as a bearer token. */
  token?: string;
  /** Called with the reason that a group went ungraded. */
  onFailure?: (reason: string) => void;
}

/** Python writes an absent value as `null`. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);
const amount = optional(z.number().min(0));
const text = optional(z.string());

const candidateSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { text: value } : value),
  z.strictObject({ text: z.string(), length: amount, tokens: amount, used: amount, evidence: text }),
);

/** Strict, since a misspelt `budget` would otherwise train with none. */
const requestSchema = z
  .strictObject({
    prompt: z.unknown(),
    candidates: z.array(candidateSchema).min(1),
    criterion: text,
    reference: text,
    baseLength: amount,
    baseTokens: amount,
    budget: amount,
    multiplier: amount,
    audit: optional(z.boolean()),
  })
  .refine(({ budget, multiplier }) => multiplier === undefined || budget !== undefined, 'multiplier needs a budget')
  .refine(
    ({ budget, candidates }) =>
      budget === undefined || candidates.every(({ used, tokens, length }) => (used ?? tokens ?? length) !== undefined),
    'with a budget, every candidate needs "used" or "length", or else "tokens"',
  );

async function grade(body: unknown, { judge, maxCandidates, onFailure }: ServerOptions, signal: AbortSignal) {
  const parsed = requestSchema.safeParse(body);
  if (!parsed.success) throw new Refusal(400, z.prettifyError(new z.ZodError(parsed.error.issues.slice(0, 3))));
  const { budget, multiplier = 1, audit: wantsAudit, ...group } = parsed.data;
  const { candidates } = group;
  if (candidates.length > maxCandidates) {
    throw new Refusal(413, `The group has ${candidates.length} candidates, and --max-candidates is ${maxCandidates}.`);
  }
  checkGroup(group);
  const { rewards: judged, flipRate, failure, matches, audit } = await judge.grade(group, { signal });
  if (failure) onFailure?.(failure.reason);
  const rewards = judged.map((reward, index) => {
    const { length = 0, tokens = length, used = tokens } = at(candidates, index);
    return budget === undefined ? reward : applyBudget({ reward, used, budget, multiplier });
  });
  return { rewards, judged, flipRate, failure: failure?.reason ?? null, ...(wantsAudit && { matches, audit }) };
}

const statusOf = (error: unknown): number => (SpendingCapError.is(error) ? 402 : Refusal.of(error).status);

/** `POST /grade` grades a group, and `GET /usage` gives what has been spent. */
export function createJudgeServer(options: ServerOptions): Server {
  let underWay = 0;

  const answer = async (request: IncomingMessage, signal: AbortSignal): Promise<object> => {
    authorize(request.headers, options.token);
    const route = `${request.method} ${request.url?.split('?')[0]}`;
    if (route === 'GET /usage') return { usage: options.usage() };
    if (route !== 'POST /grade') throw new Refusal(404, 'The routes are POST /grade and GET /usage.');
    if (underWay >= options.maxGroups)
      throw new Refusal(503, `--max-groups is ${options.maxGroups}. Try again shortly.`);
    underWay++;
    try {
      return await grade(await readJsonBody(request, options.maxBodyBytes), options, signal);
    } finally {
      underWay--;
    }
  };

  return createServer(async (request, response) => {
    // A client that has gone needs no more calls paid for.
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const [status, body] = await answer(request, gone.signal).then(
      (value) => [200, value] as const,
      (error: unknown) => [statusOf(error), { error: messageOf(error) }] as const,
    );
    response.writeHead(status, { 'content-type': 'application/json', ...(status === 503 && { 'retry-after': '1' }) });
    response.end(JSON.stringify(body));
  });
}
