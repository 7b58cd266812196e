/** SkyRL's backends differ, and none says which it is. So what a server does is measured before it is relied on. */
import { InputError, messageOf, OutageError, TemperkitError } from '@temperkit/core';
import { z } from 'zod';
import type { Adapter, Source, Weighted } from './adapter.ts';
import { modelInputOf, type Session } from './session.ts';

/** How a server adds up a step: the mean over rows of each row's mean, or the plain sum. */
export type Reduction = 'mean' | 'sum';

export interface Gradients {
  reduction: Reduction;
  /** Whether a second backward pass adds to the first. On Megatron it replaces it. */
  accumulate: boolean;
}

const TOKENS = [1, 2, 3, 4, 5, 6, 7];
/** Small enough that no server clips its gradient. */
const ADVANTAGE = 2 ** -8;
/** Room for bf16, and far less than lies between any two reductions. */
const TOLERANCE = 0.1;

const answerSchema = z.object({
  sequences: z.tuple([z.object({ logprobs: z.array(z.number()).nullish() })]),
  prompt_logprobs: z.array(z.number().nullable()).nullish(),
});

/** Samples a few tokens, and says whether the server also gives the log-probabilities of a prompt. */
export async function probeSampling(session: Session, source: Source): Promise<{ scoresPrompts: boolean }> {
  const { name } = session.server;
  const body = { prompt: modelInputOf(TOKENS), sampling_params: { max_tokens: 4, seed: 0 }, prompt_logprobs: true };
  const { sequences, prompt_logprobs: scores } = await session
    .sample(answerSchema, source, body)
    .catch((cause: unknown) => {
      if (OutageError.is(cause) || !TemperkitError.is(cause)) throw cause;
      const megatron = 'On Megatron, set trainer.policy.megatron_config.lora_config.merge_lora to false.';
      throw new InputError(`${name} cannot sample: ${messageOf(cause)}. ${megatron}`, { cause });
    });
  // SkyRL puts zeros where its inference engine gave none.
  if (!sequences[0].logprobs?.some(Boolean)) {
    throw new InputError(`${name} gives no log-probabilities for what it samples. Check its inference engine.`);
  }
  return { scoresPrompts: (scores?.filter((score) => score !== null).length ?? 0) >= TOKENS.length - 1 };
}

/**
 * Takes the gradient of one token alone, and again among tokens whose advantage is 0: one in its row, and six in
 * another. A sum leaves its norm as it was, and a mean of the rows' means quarters it.
 *
 * The norm comes only with a step, which moves the optimizer's state, so `adapter` must be one to throw away.
 * `declared` is for a server that reports no norm.
 */
export async function probeGradients(session: Session, adapter: Adapter, declared?: Reduction): Promise<Gradients> {
  const [logprobs = []] = await adapter.forward([{ tokens: TOKENS, positions: [1, 2, 3, 4, 5, 6] }]);
  const rowOf = (...advantages: number[]): Weighted => ({
    tokens: TOKENS,
    positions: advantages.map((_, i) => i + 1),
    logprobs,
    advantages,
  });
  const normOf = async (...calls: Weighted[][]): Promise<number> => {
    for (const rows of calls) await adapter.backward(rows);
    return adapter.step({ learningRate: 0 });
  };
  const { name } = session.server;
  const [own, idle] = [rowOf(0, ADVANTAGE), rowOf(0, 0, 0, 0, 0, 0)];
  const alone = await normOf([
    { tokens: TOKENS, positions: [2], logprobs: [logprobs[1] ?? 0], advantages: [ADVANTAGE] },
  ]);
  if (!(alone > 0)) {
    if (declared) return { reduction: declared, accumulate: false };
    throw new InputError(
      `${name} reports no gradient norm, so how it adds up losses cannot be measured. ` +
        'Set runtime.tinker.reduction to mean (of the means of the rows) or sum.',
    );
  }
  const [together, apart] = [await normOf([own, idle]), await normOf([own], [idle])];
  const isNear = (norm: number, expected: number): boolean => Math.abs(norm / expected - 1) < TOLERANCE;
  const accumulate = isNear(apart, together);
  if (isNear(together, alone)) return { reduction: 'sum', accumulate };
  if (isNear(together, alone / 4)) return { reduction: 'mean', accumulate };
  throw new InputError(
    `${name} adds up losses in a way that would weigh rows wrongly: a test gradient was scaled by ` +
      `${(together / alone).toPrecision(3)}, where a sum gives 1 and a mean of the rows' means 0.25. ` +
      'Turn off any loss terms or dropout in its settings.',
  );
}
