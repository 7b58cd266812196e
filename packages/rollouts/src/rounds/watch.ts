import type { Sample, Sampler, SamplerStatus } from '@temperkit/core';
import type { Load } from '@temperkit/partial-rollouts';

/** What a stage's attempts ask of their sampler. */
export class SamplerWatch {
  readonly #sampler: Sampler;
  readonly #requests = new Set<Promise<Sample>>();
  /** The attempts that have been started, and have yet to ask for anything. */
  readonly #starting = new Set<Sampler>();
  #idle = { ms: 0, since: 0 };
  #before: SamplerStatus | undefined;

  constructor(sampler: Sampler) {
    this.#sampler = sampler;
  }

  /** Runs one call of an attempt with a sampler of its own. */
  async lend<T>(keepCacheSince: number | undefined, work: (sampler: Sampler) => Promise<T>): Promise<T> {
    const lent: Sampler = {
      sample: (request) => {
        this.#starting.delete(lent);
        return this.#track(this.#sampler.sample({ ...request, keepCacheSince }));
      },
    };
    this.#starting.add(lent);
    try {
      return await work(lent);
    } finally {
      this.#starting.delete(lent);
    }
  }

  /** An attempt that is opening its world counts as queued, or all would start before the first had been felt. */
  load(): Load {
    const { queued = 0, cacheUse = 0 } = this.#sampler.status?.() ?? {};
    return { queued: queued + this.#starting.size, cacheUse };
  }

  startRound(): void {
    this.#idle = { ms: 0, since: performance.now() };
    this.#before = this.#sampler.status?.();
  }

  /** Waits until no request is running, since none may be when the weights change, and returns the round's metrics. */
  async endRound(): Promise<Record<string, number>> {
    await Promise.allSettled(this.#requests);
    const idleSeconds = (this.#idle.ms + performance.now() - this.#idle.since) / 1000;
    const [before, after] = [this.#before, this.#sampler.status?.()];
    if (!before || !after) return { idleSeconds };
    const gained = (name: keyof SamplerStatus): number => after[name] - before[name];
    const share = (name: keyof SamplerStatus): number => gained(name) / Math.max(gained('promptTokens'), 1);
    return {
      idleSeconds,
      cacheHitShare: share('reusedTokens'),
      hostHitShare: share('hostTokens'),
      diskHitShare: share('diskTokens'),
      keptHitShare: share('keptTokens'),
      diskFailures: gained('diskFailures'),
    };
  }

  #track(sample: Promise<Sample>): Promise<Sample> {
    if (this.#requests.size === 0) this.#idle.ms += performance.now() - this.#idle.since;
    const request = sample.finally(() => {
      this.#requests.delete(request);
      this.#idle.since = performance.now();
    });
    this.#requests.add(request);
    return request;
  }
}
