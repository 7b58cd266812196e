import { type CheckpointRef, InputError, type Model, type OpenOptions, type Runtime } from '@temperkit/core';
import { z } from 'zod';
import { describeServed, requireServed } from '../describe.ts';
import type { ServerOptions } from '../server.ts';
import { Adapter } from './adapter.ts';
import { TinkerLearner } from './learner.ts';
import { type Gradients, probeGradients, probeSampling, type Reduction } from './probe.ts';
import { type Served, TinkerSampler } from './sampler.ts';
import { Session } from './session.ts';

export interface TinkerOptions extends ServerOptions {
  /** Used only with a server that reports no gradient norm. With any other it is measured. */
  reduction?: Reduction;
}

/** The server fixes it. */
const ALPHA = 32;
/** For an adapter that stands in for the base. */
const SPARE_RANK = 8;
const capabilitiesSchema = z.object({ supported_models: z.array(z.object({ model_name: z.string() })) });
const storedSchema = z.object({ base_model: z.string(), lora_rank: z.int() });

function rankToTrain({ train, qat, quantize, balanceExperts, draft }: OpenOptions): number | undefined {
  const [unsupported] = Object.entries({ qat, quantize, balanceExperts, draft }).find(([, value]) => value) ?? [];
  if (unsupported) throw new InputError(`The Tinker API has no ${unsupported}. Leave it out.`);
  if (train === 'full') throw new InputError('The Tinker API trains adapters. Set model.lora, such as { rank: 32 }.');
  if ((train?.lora.alpha ?? ALPHA) === ALPHA) return train?.lora.rank;
  throw new InputError(`On SkyRL LoRA's alpha is ${ALPHA}. Leave out model.lora.alpha.`);
}

/** Models on a SkyRL server, over the Tinker API. Checkpoints stay there, and are named by `tinker://` paths. */
export function createTinkerRuntime(options: TinkerOptions): Runtime {
  const session = new Session(options);
  const nameOf = (base: string): string => options.model ?? base;
  let gradients: Gradients | undefined;
  /** Megatron's adapters must all have one rank. */
  let lastRank = SPARE_RANK;

  async function rankOf(base: string, { location }: CheckpointRef): Promise<number> {
    if (!location.startsWith('tinker://')) throw new InputError(`${location} is not on ${session.server.name}.`);
    const stored = await session.ask(storedSchema, 'weights_info', { tinker_path: location });
    if (stored.base_model === nameOf(base)) return stored.lora_rank;
    throw new InputError(`${location} was trained from ${stored.base_model}, not from ${nameOf(base)}.`);
  }

  /** It ends before the model to be trained is made, since FSDP holds one adapter at a time. */
  async function measureGradients(base: string, rank: number): Promise<Gradients> {
    const spare = await Adapter.create(session, nameOf(base), rank);
    return probeGradients(session, spare, options.reduction).finally(() => spare.unload());
  }

  /** Only JAX samples and scores the base by its name. Elsewhere an untrained adapter stands in for it. */
  async function serveByName(base: string): Promise<Served | undefined> {
    const source = { base_model: nameOf(base) };
    const found = await probeSampling(session, source).catch((error: unknown) => {
      if (!InputError.is(error)) throw error;
    });
    return found?.scoresPrompts ? { source, version: 0, ...found } : undefined;
  }

  async function serveAdapter(
    { base, checkpoint, train, resetOptimizer, seed }: OpenOptions,
    rank: number,
  ): Promise<Served> {
    const adapter = await Adapter.create(session, nameOf(base), rank, seed);
    try {
      if (checkpoint) await adapter.load(checkpoint.location, Boolean(train) && !resetOptimizer);
      const source = await adapter.publish();
      return { source, version: checkpoint?.version ?? 0, adapter, ...(await probeSampling(session, source)) };
    } catch (error) {
      await adapter.unload();
      throw error;
    }
  }

  async function open(asked: OpenOptions): Promise<Model> {
    const { base, checkpoint, train } = asked;
    const rank = rankToTrain(asked) ?? (checkpoint && (await rankOf(base, checkpoint)));
    const { contextLength } = await describeServed(base, options);
    const served = await session.inPhase(Symbol('open'), async () => {
      lastRank = rank ?? lastRank;
      if (train) gradients ??= await measureGradients(base, lastRank);
      return (!rank && (await serveByName(base))) || serveAdapter(asked, lastRank);
    });
    const { adapter } = served;
    const sampler = new TinkerSampler(session, served, contextLength);
    return {
      get version() {
        return served.version;
      },
      learner: train && adapter && gradients && new TinkerLearner(adapter, sampler, gradients),
      sample: (request) => sampler.sample(request),
      score: (request) => sampler.score(request),
      close: async () => adapter?.unload(),
    };
  }

  return {
    name: 'tinker',
    async describe(base, { signal } = {}) {
      const info = await describeServed(base, options, signal);
      const { supported_models: served } = await session.server.json(
        capabilitiesSchema,
        '/api/v1/get_server_capabilities',
        { signal },
      );
      requireServed(
        session.server.name,
        nameOf(base),
        served.map(({ model_name: name }) => name),
      );
      return info;
    },
    open,
    verify: async ({ base, checkpoint }) => void (await rankOf(base, checkpoint)),
    close: async () => session.close(),
  };
}
