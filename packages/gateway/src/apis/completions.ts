/** OpenAI's Completions: text is continued as it is, with no chat template. */

import { randomInt } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { createStreamDecoder } from '@temperkit/chat';
import { type ChatRequest, type Limiter, parseInput, type Sample } from '@temperkit/core';
import { z } from 'zod';
import { checkLength, checkText } from '../prompt-size.ts';
import { Refusal } from '../refusal.ts';
import type { ServedModel } from '../request.ts';
import { headOf, sampleStreaming } from '../samples.ts';
import { StopStrings } from '../stop-strings.ts';
import { type Call, completionFields, newId, openAiError, optional, tokenCount, unixTime } from './api.ts';

const MOST_PROMPTS = 128;
/** OpenAI's own. */
const DEFAULT_MAX_TOKENS = 16;

const bodySchema = z
  .object({
    ...completionFields,
    prompt: z.preprocess(
      (prompt) => (Array.isArray(prompt) && typeof prompt[0] !== 'number' ? prompt : [prompt]),
      z
        .custom<unknown[]>((prompts) => Object(prompts).length <= MOST_PROMPTS, `send at most ${MOST_PROMPTS} prompts`)
        .pipe(z.array(z.union([z.string(), z.array(z.unknown())], 'expected text or token ids')).min(1)),
    ),
    max_tokens: optional(tokenCount),
    echo: optional(z.boolean()),
    logprobs: optional(z.int().min(0)),
    best_of: optional(z.literal(1, 'is not supported')),
    suffix: optional(z.literal('', "is not supported; write the model's own fill-in-the-middle tokens in the prompt")),
  })
  .refine(
    ({ echo, logprobs }) => !echo || logprobs === undefined,
    "echo: the prompt's log-probabilities are not given",
  );

export interface CompletionSettings extends Pick<ChatRequest, 'temperature' | 'topP'> {
  name: string;
  maxTokens: number;
  inTurn: Limiter;
}

function tokensOf(prompt: string | unknown[], { format: { tokenizer }, contextLength }: ServedModel): number[] {
  const tokens = typeof prompt === 'string' ? (tokenizer.encodeRaw?.(prompt) ?? tokenizer.encode(prompt)) : prompt;
  checkLength(tokens, contextLength);
  const id = z.int().min(0).lt(tokenizer.vocabularySize);
  return parseInput(z.array(id).min(1, 'needs at least one token'), tokens, 'prompt');
}

/** `pieces` is the text that each token completed. */
function logprobsOf({ logprobs }: Sample, pieces: readonly string[]) {
  let end = 0;
  const text_offset = pieces.map(({ length }) => {
    end += length;
    return end - length;
  });
  return { tokens: pieces, token_logprobs: logprobs, top_logprobs: null, text_offset };
}

export function readCompletion(given: unknown, model: ServedModel, settings: CompletionSettings): Call {
  const body = parseInput(bodySchema, given, 'The request');
  const { sampler, format } = model;
  const { stream = false, temperature = settings.temperature, top_p: topP = settings.topP } = body;
  const maxTokens = Math.min(settings.maxTokens, body.max_tokens ?? DEFAULT_MAX_TOKENS);
  for (const prompt of body.prompt) if (typeof prompt === 'string') checkText(model, prompt);
  const head = { id: newId('cmpl-'), object: 'text_completion', created: unixTime(), model: settings.name };

  async function complete(prompt: number[], signal: AbortSignal, say: (text: string) => void) {
    const [decoder, stops] = [
      createStreamDecoder({ ...format, replyLead: undefined }),
      new StopStrings(body.stop ?? []),
    ];
    // Whether a token begins with a space can depend on what went before it.
    for (const token of prompt.slice(-4)) decoder.push(token);
    const stopped = new AbortController();
    const pieces: string[] = [];
    const onToken = (token: number): void => {
      if (stops.met !== undefined) return;
      const piece = decoder.push(token);
      pieces.push(piece);
      say(stops.push(piece));
      if (stops.met !== undefined) stopped.abort();
    };
    const seed = body.seed ?? randomInt(2 ** 32);
    const asked = { prompt, maxTokens, seed, temperature, topP, topK: body.top_k, stop: format.stopTokens, onToken };
    const sample = await sampleStreaming(sampler, { ...asked, signal: AbortSignal.any([signal, stopped.signal]) });
    signal.throwIfAborted();
    if (sample.stopReason === 'aborted' && stops.met === undefined)
      throw new Refusal(503, 'The model is shutting down.');
    say(stops.push(decoder.flush()) + stops.flush());
    return {
      tokens: pieces.length,
      logprobs: body.logprobs === undefined ? null : logprobsOf(headOf(sample, pieces.length), pieces),
      finish_reason: sample.stopReason === 'stop' || stops.met !== undefined ? 'stop' : 'length',
    };
  }

  return {
    stream,
    fail: (refusal) => ({ events: [openAiError(refusal)], whole: openAiError(refusal) }),
    async run(send, signal) {
      const prompts: number[][] = [];
      for (const prompt of body.prompt) {
        prompts.push(tokensOf(prompt, model));
        // Other calls get a turn between prompts.
        await setImmediate();
      }
      send([]);
      const choices: object[] = [];
      const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
      for (const [index, prompt] of prompts.entries()) {
        let whole = '';
        const say = (text: string): void => {
          whole += text;
          if (text) send([{ ...head, choices: [{ index, text, logprobs: null, finish_reason: null }] }]);
        };
        const written = body.prompt[index];
        if (body.echo) say(typeof written === 'string' ? written : format.tokenizer.decode(prompt));
        const { tokens, ...ending } = await settings.inTurn(() => complete(prompt, signal, say), signal);
        send([{ ...head, choices: [{ index, text: '', ...ending }] }]);
        choices.push({ index, text: whole, ...ending });
        usage.prompt_tokens += prompt.length;
        usage.completion_tokens += tokens;
        usage.total_tokens += prompt.length + tokens;
      }
      send([...(body.stream_options?.include_usage ? [{ ...head, choices: [], usage }] : []), '[DONE]']);
      return { ...head, choices, usage };
    },
  };
}
