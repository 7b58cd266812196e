import { type CheckpointRef, InputError, type Model, type OpenOptions, type Runtime } from '@temperkit/core';
import { z } from 'zod';
import { describeServed, requireServed } from '../describe.ts';
import type { ServerOptions } from '../server.ts';
import { publish, type Reduction, TinkerLearner } from './learner.ts';
import { TinkerSampler } from './sampler.ts';
import { Session } from './session.ts';

export interface TinkerOptions extends ServerOptions {
  /** Default `mean`, as in SkyRL's JAX backend. */
  reduction?: Reduction;
}

/** The server fixes it. */
const ALPHA = 32;
const capabilitiesSchema = z.object({ supported_models: z.array(z.object({ model_name: z.string() })) });
const storedSchema = z.object({ base_model: z.string(), lora_rank: z.int() });

function rankToTrain({ train, qat, balanceExperts, draft }: OpenOptions): number | undefined {
  const [unsupported] = Object.entries({ qat, balanceExperts, draft }).find(([, value]) => value) ?? [];
  if (unsupported) throw new InputError(`The Tinker API has no ${unsupported}. Leave it out.`);
  if (train === 'full') throw new InputError('The Tinker API trains adapters. Set model.lora, such as { rank: 32 }.');
  if ((train?.lora.alpha ?? ALPHA) === ALPHA) return train?.lora.rank;
  throw new InputError(`On a Tinker API server LoRA's alpha is ${ALPHA}. Leave out model.lora.alpha.`);
}

/** Models on a server of the Tinker API, such as SkyRL's. Checkpoints stay there, and are named by `tinker://` paths. */
export function createTinkerRuntime(options: TinkerOptions): Runtime {
  const session = new Session(options);
  const nameOf = (base: string): string => options.model ?? base;

  async function rankOf(base: string, { location }: CheckpointRef): Promise<number> {
    if (!location.startsWith('tinker://')) throw new InputError(`${location} is not on ${session.server.name}.`);
    const stored = await session.ask(storedSchema, 'weights_info', { tinker_path: location });
    if (stored.base_model === nameOf(base)) return stored.lora_rank;
    throw new InputError(`${location} was trained from ${stored.base_model}, not from ${nameOf(base)}.`);
  }

  async function open(asked: OpenOptions): Promise<Model> {
    const { base, checkpoint, train, resetOptimizer, seed = 0 } = asked;
    const rank = rankToTrain(asked) ?? (checkpoint && (await rankOf(base, checkpoint)));
    const { contextLength } = await describeServed(base, options);
    const source = { base_model: nameOf(base) };
    const model = rank && (await session.createModel({ ...source, lora_config: { rank, seed: seed % 2 ** 31 } }));
    // It holds one of the server's few adapters, which the end of the session frees too.
    const close = async () =>
      void (model && (await session.compute(z.unknown(), 'unload_model', { model_id: model }).catch(() => {})));
    try {
      if (checkpoint) {
        const body = { model_id: model, path: checkpoint.location, optimizer: Boolean(train) && !resetOptimizer };
        await session.compute(z.unknown(), 'load_weights', body);
      }
      const weights = model ? await publish(session, model, checkpoint?.version ?? 0) : { source, version: 0 };
      const sampler = new TinkerSampler(session, weights, contextLength);
      return {
        get version() {
          return sampler.weights.version;
        },
        learner: model && train ? new TinkerLearner(session, model, sampler, options.reduction ?? 'mean') : undefined,
        sample: (request) => sampler.sample(request),
        score: (request) => sampler.score(request),
        close,
      };
    } catch (error) {
      await close();
      throw error;
    }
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
