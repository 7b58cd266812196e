/**
 * The draft-and-verify loop. Between rounds the target's cache holds every token but the last. A round feeds it that
 * token and the draft in one pass, emits what the accept rule allows, and cuts the cache back.
 */
import {
  at,
  createRandom,
  type DraftCounts,
  deriveSeed,
  InputError,
  type Sample,
  type SampleRequest,
  type Sampler,
  TemperkitError,
} from '@temperkit/core';
import type { CausalModel, Draft, Drafter, DraftRequest, ModelIdentity, Proposal, Sequence } from './contracts.ts';
import { checkCount, checkedSettings, checkTokens } from './distribution.ts';
import { adaptiveLength, type DraftLength, fixedLength } from './draft-length.ts';
import { checkProposal, countRound, settleRound } from './round.ts';

export interface SpeculativeOptions<S extends Sequence> {
  target: CausalModel<S>;
  drafter: Drafter<S>;
  /** Default `adaptiveLength()`. It is shared by all requests. */
  draftLength?: number | DraftLength;
  /** The clock that measures a round's cost. Default `performance.now`. */
  now?: () => number;
}

export interface SpeculativeSample extends Sample, DraftCounts {
  /** The target's forward passes, the prompt's included. */
  passes: number;
}

export interface SpeculativeSampler extends Sampler {
  sample(request: SampleRequest): Promise<SpeculativeSample>;
}

const NO_PROPOSAL: Proposal = { tokens: [] };

function checkMatch({ name, madeFor = {} }: Pick<Drafter, 'name' | 'madeFor'>, target: ModelIdentity): void {
  for (const key of ['vocabularySize', 'fingerprint'] as const) {
    const [wanted, found] = [madeFor[key], target[key]];
    if (wanted === undefined || found === undefined || wanted === found) continue;
    throw new InputError(
      `The draft "${name}" was made for ${madeFor.name ? `"${madeFor.name}"` : 'a model'} with ${key} ${wanted}, ` +
        `but the target "${target.name}" has ${found}. Use a draft that was made for this target.`,
    );
  }
}

function checkRequest({ prompt, maxTokens, seed }: SampleRequest, target: ModelIdentity): void {
  if (prompt.length === 0) throw new InputError('sample: prompt is empty. A model needs a token to start from.');
  checkTokens('sample: prompt', prompt, target.vocabularySize);
  if (maxTokens !== Number.POSITIVE_INFINITY) checkCount('sample: maxTokens', maxTokens, 0);
  if (!Number.isFinite(seed)) throw new InputError(`sample: seed is ${seed}. Give a number.`);
}

/** A `Sampler` whose output is distributed exactly as the target's own. */
export function createSpeculativeSampler<S extends Sequence>(options: SpeculativeOptions<S>): SpeculativeSampler {
  const { target, drafter, draftLength = adaptiveLength(), now = () => performance.now() } = options;
  const { vocabularySize, contextLength = Number.POSITIVE_INFINITY } = target;
  const lengths = typeof draftLength === 'number' ? fixedLength(draftLength) : draftLength;
  checkMatch(drafter, target);

  /** The draft's proposal, up to its first stop token: nothing after that could be emitted. */
  async function propose(draft: Draft, request: DraftRequest, stop: readonly number[]): Promise<Proposal> {
    const proposal = await draft.propose(request);
    const { tokens, rows } = proposal;
    const place = `The draft "${drafter.name}"`;
    if (tokens.length > request.count) {
      throw new InputError(`${place} proposed ${tokens.length} tokens, but was asked for at most ${request.count}.`);
    }
    checkProposal(place, proposal, vocabularySize);
    const end = tokens.findIndex((token) => stop.includes(token)) + 1 || tokens.length;
    return { tokens: tokens.slice(0, end), rows: rows?.slice(0, end) };
  }

  async function score(sequence: S, tokens: readonly number[], proposal: Proposal) {
    const rows = proposal.tokens.length + 1;
    const logits = await sequence.extend([...tokens.slice(sequence.length), ...proposal.tokens], rows);
    if (logits.length === rows && logits.every((row) => row.length === vocabularySize)) return logits;
    throw new TemperkitError(
      `The target "${target.name}" was asked for ${rows} rows of ${vocabularySize} logits, ` +
        `but returned rows of [${logits.map((row) => row.length).join(', ')}].`,
    );
  }

  async function sample(request: SampleRequest): Promise<SpeculativeSample> {
    checkRequest(request, target);
    const settings = checkedSettings(request);
    const { prompt, maxTokens, seed, stop = [], signal, onToken } = request;
    const tokens = Array.from(prompt);
    const output: Omit<SpeculativeSample, 'stopReason'> = {
      tokens: [],
      logprobs: [],
      versions: [],
      passes: 0,
      drafted: [],
      accepted: [],
    };
    const limitReached = (): Sample['stopReason'] | undefined => {
      if (output.tokens.length >= maxTokens) return 'length';
      if (tokens.length >= contextLength) return 'context';
      return signal?.aborted ? 'aborted' : undefined;
    };

    async function runRound(sequence: S, draft: Draft): Promise<Sample['stopReason'] | undefined> {
      const position = tokens.length;
      // The prompt's pass goes without a draft, which has no features to read yet, and its cost says nothing of a round's.
      const isPrompt = output.passes === 0;
      const room = Math.min(prompt.length + maxTokens, contextLength) - position - 1;
      const count = isPrompt || room === 0 ? 0 : Math.min(lengths.next(), room);
      // Each round has a stream of its own. A position that is drafted again must not reuse a discarded draw.
      const random = createRandom(deriveSeed(seed, 'draft', position));

      const start = now();
      const proposal = count > 0 ? await propose(draft, { tokens, count, random, ...settings }, stop) : NO_PROPOSAL;
      const logits = await score(sequence, tokens, proposal);
      const version = target.version ?? 0;
      const round = settleRound({ proposal, logits, seed, position, ...settings });
      const [drafted, accepted] = [proposal.tokens.length, round.tokens.length - 1];
      if (accepted < drafted) await sequence.truncate(position + accepted);
      if (!isPrompt && (drafted > 0 || count === 0)) lengths.record({ drafted, accepted, cost: now() - start });
      output.passes++;
      countRound(output, drafted, accepted);

      for (const [i, token] of round.tokens.entries()) {
        if (signal?.aborted) return 'aborted';
        tokens.push(token);
        output.tokens.push(token);
        output.logprobs.push(at(round.logprobs, i));
        output.versions.push(version);
        onToken?.(token);
        if (stop.includes(token)) return 'stop';
      }
      return limitReached();
    }

    let stopReason = limitReached();
    if (stopReason) return { ...output, stopReason };
    const sequence = await target.open(Array.from(prompt));
    let draft: Draft | undefined;
    try {
      if (sequence.length >= tokens.length) await sequence.truncate(tokens.length - 1);
      draft = await drafter.open(sequence);
      while (!stopReason) stopReason = await runRound(sequence, draft);
      // A prefix cache may keep the sequence, so it must hold nothing that was not emitted.
      if (sequence.length > tokens.length) await sequence.truncate(tokens.length);
      return { ...output, stopReason };
    } finally {
      try {
        await draft?.close?.();
      } finally {
        await sequence.close?.();
      }
    }
  }

  return { sample };
}
