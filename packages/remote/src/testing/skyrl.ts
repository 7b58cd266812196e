/**
 * SkyRL 0.3.0's backends, as far as their source shows them to differ, around a toy model: a token's log-probability
 * is its weight less its id, and a step adds the gradient to the weights.
 */

import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { at, sum } from '@temperkit/core';
import { mockServer } from './mock.ts';

export interface Backend {
  /** What a token's loss is divided by: in its row, and then at the step. */
  divisors(counts: { rowTokens: number; rows: number; tokens: number }): [inRow: number, atStep: number];
  /** Samples on vLLM, which shares the trainer's GPUs, knows only adapters and is not asked to score prompts. */
  vllm?: boolean;
  oneAdapter?: boolean;
  dropsEarlierGradients?: boolean;
  /** vLLM has merged weights, and no model by the adapter's name. */
  mergesAdapters?: boolean;
  hidesNorm?: boolean;
  hidesLogprobs?: boolean;
}

export const BACKENDS = {
  jax: { divisors: ({ rowTokens, rows }) => [rowTokens, rows] },
  fsdp: { divisors: () => [1, 1], vllm: true, oneAdapter: true },
  megatron: { divisors: () => [1, 1], vllm: true, dropsEarlierGradients: true },
} satisfies Record<string, Backend>;

type Input = { chunks: [{ tokens: number[] }] };
type Pass = {
  data: { loss_fn_inputs: Record<'target_tokens' | 'weights' | 'logprobs' | 'advantages', { data: number[] }> }[];
};

/** The fields of all routes. */
interface Body {
  model_id: string;
  request_id: string;
  lora_config: { rank: number };
  forward_input: Pass;
  forward_backward_input: Pass;
  adam_params: { learning_rate: number };
  prompt: Input;
  path?: string;
  base_model?: string;
  model_path?: string;
  sampling_session_id?: string;
  sampling_session_seq_id?: number;
  seq_id?: number;
}

const zeros = (): number[] => Array(10).fill(0);
const newAdapter = (rank: number) => ({ rank, weights: zeros(), gradient: zeros(), rows: 0, tokens: 0, steps: 0 });

function fail(message: string): never {
  throw new Error(message);
}

/** `trouble[route]` is used up one entry per call: a status, or `drop` to run the call and then lose its answer. */
export async function mockSkyRl(backend: Backend) {
  const adapters = new Map<string, ReturnType<typeof newAdapter>>();
  const stored = new Map<string, { rank: number; weights: number[] }>();
  const ran: { route: string; body?: Body }[] = [];
  const futures: Promise<{ result: unknown } | { detail: string }>[] = [];
  const trouble: Record<string, (number | 'drop')[]> = {};
  const state = { asleep: false, mergedModelsWritten: 0 };
  const adapterOf = ({ model_id: id }: Body) => adapters.get(id) ?? fail(`Model ${id} not loaded`);
  const logprobsOf = (weights: number[], ids: number[]): number[] => ids.map((id) => at(weights, id) - id);

  function store(name: string, body: Body): string {
    if (stored.has(name)) fail(`Checkpoint '${name}' already exists`);
    stored.set(name, structuredClone(adapterOf(body)));
    return name;
  }

  const work: Record<string, (body: Body) => unknown> = {
    create_model({ model_id: id, lora_config: { rank } }) {
      const [first] = adapters.values();
      if (first && backend.vllm && first.rank !== rank) fail('LoRA signature mismatch');
      if (first && backend.oneAdapter) fail('FSDPPolicyWorkerBase.register_adapter is not implemented');
      return adapters.set(id, newAdapter(rank)) && {};
    },
    unload_model: ({ model_id: id }) => adapters.delete(id) && {},
    save_weights: (body) => ({ path: store(`tinker://${body.model_id}/weights/${body.path}`, body) }),
    load_weights: (body) => Object.assign(adapterOf(body), structuredClone(stored.get(`${body.path}`))) && {},
    save_weights_for_sampler(body) {
      const { model_id: id, path, sampling_session_seq_id: session, seq_id: sequence } = body;
      state.asleep = false;
      if (session !== undefined && sequence !== undefined) {
        return { path: null, sampling_session_id: store(`${id}_ss${session}_seq${sequence}`, body) };
      }
      if (backend.vllm) state.mergedModelsWritten++;
      return { path: store(`tinker://${id}/${path ?? fail("Either 'path' or both ids must be provided")}`, body) };
    },
    forward(body) {
      state.asleep = Boolean(backend.vllm);
      const outputs = body.forward_input.data.map(({ loss_fn_inputs: { target_tokens: targets } }) => ({
        logprobs: { data: logprobsOf(adapterOf(body).weights, targets.data) },
      }));
      return { loss_fn_outputs: outputs };
    },
    forward_backward(body) {
      const adapter = adapterOf(body);
      state.asleep = Boolean(backend.vllm);
      if (backend.dropsEarlierGradients) adapter.gradient = zeros();
      for (const { loss_fn_inputs: inputs } of body.forward_backward_input.data) {
        const { target_tokens: targets, weights: mask, logprobs, advantages } = inputs;
        const rowTokens = sum(mask.data);
        const [divisor] = backend.divisors({ ...adapter, rowTokens });
        for (const [i, own] of logprobsOf(adapter.weights, targets.data).entries()) {
          const [id, ratio] = [at(targets.data, i), Math.exp(own - at(logprobs.data, i))];
          adapter.gradient[id] =
            at(adapter.gradient, id) + (at(mask.data, i) * ratio * at(advantages.data, i)) / divisor;
        }
        adapter.rows++;
        adapter.tokens += rowTokens;
      }
      return {};
    },
    optim_step(body) {
      const adapter = adapterOf(body);
      const gradient = adapter.gradient.map((value) => value / backend.divisors({ ...adapter, rowTokens: 0 })[1]);
      const weights = adapter.weights.map((value, id) => value + body.adam_params.learning_rate * at(gradient, id));
      Object.assign(adapter, { ...newAdapter(adapter.rank), weights, steps: adapter.steps + 1 });
      return { metrics: backend.hidesNorm ? {} : { 'skyrl.ai/grad_norm': Math.hypot(...gradient) } };
    },
    async asample({ base_model: base, model_path: path, sampling_session_id: session, seq_id: sequence, prompt }) {
      if (session && sequence === undefined) fail("'seq_id' must be provided when 'sampling_session_id' is used");
      if (base && backend.vllm) fail("Sampling requested for unknown model_id(s): ['']");
      if (backend.mergesAdapters) fail('The model does not exist');
      const weights = base ? zeros() : (stored.get(`${session ?? path}`) ?? fail('Sampling session not found')).weights;
      await sleep(30);
      if (state.asleep) fail('vLLM is asleep');
      ran.push({ route: 'sampled' });
      return {
        sequences: [{ tokens: [7, 9], logprobs: backend.hidesLogprobs ? [0, 0] : logprobsOf(weights, [7, 9]) }],
        prompt_logprobs: backend.vllm ? null : logprobsOf(weights, prompt.chunks[0].tokens.slice(1)),
      };
    },
  };

  const submit = (run: (body: Body) => unknown) => (given: Body) => {
    const body = { ...given, model_id: given.model_id ?? `m${futures.length}` };
    const outcome = (async () => ({ result: await run(body) }))().catch(({ message }: Error) => ({ detail: message }));
    return { request_id: `${futures.push(outcome) - 1}`, model_id: body.model_id };
  };
  const routes: Record<string, (body: Body, response: ServerResponse) => unknown> = {
    ...Object.fromEntries(Object.entries(work).map(([route, run]) => [route, submit(run)])),
    create_session: () => ({ session_id: 's' }),
    get_server_capabilities: () => ({ supported_models: [{ model_name: 'served' }] }),
    weights_info: () => ({ base_model: 'served', lora_rank: [...stored.values()].at(-1)?.rank }),
    async retrieve_future({ request_id: id }, response) {
      const outcome = await at(futures, Number(id));
      if ('result' in outcome) return outcome.result;
      response.statusCode = 400;
      return outcome;
    },
  };
  const troubled = (route: string) => async (body: Body, response: ServerResponse, request: IncomingMessage) => {
    const fate = trouble[route]?.shift();
    if (typeof fate === 'number') return void response.writeHead(fate).end(`no, ${request.headers['x-api-key']}`);
    if (route !== 'retrieve_future') ran.push({ route, body });
    const result = await routes[route]?.(body, response);
    return fate === 'drop' ? void response.destroy() : result;
  };
  const url = await mockServer(Object.fromEntries(Object.keys(routes).map((route) => [route, troubled(route)])));
  return { url, adapters, ran, trouble, state };
}
