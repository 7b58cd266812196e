import type { CostEstimate, Runtime } from '@temperkit/core';

const FAST = Number.POSITIVE_INFINITY;
/** What a served model costs this machine. */
const FREE: CostEstimate = {
  memoryBytes: 0,
  weightBytes: 0,
  checkpointBytes: 0,
  trainRate: FAST,
  scoreRate: FAST,
  sampleRate: FAST,
};

/** `runtime`, except that each base in `served` is read from another, such as a large teacher on vLLM. Closing closes all. */
export function withServedModels(runtime: Runtime, served: Readonly<Record<string, Runtime>>): Runtime {
  const others = new Map(Object.entries(served));
  const estimate = runtime.estimate?.bind(runtime);
  const estimateMemory = runtime.estimateMemory?.bind(runtime);
  return {
    name: runtime.name,
    describe: (base, options) => (others.get(base) ?? runtime).describe(base, options),
    open: (options) => (others.get(options.base) ?? runtime).open(options),
    verify: runtime.verify?.bind(runtime),
    export: runtime.export?.bind(runtime),
    addTokens: runtime.addTokens?.bind(runtime),
    merge: runtime.merge?.bind(runtime),
    trainDraft: runtime.trainDraft?.bind(runtime),
    estimate: estimate && (async (options) => (others.has(options.base) ? FREE : estimate(options))),
    estimateMemory: estimateMemory && (async (options) => (others.has(options.base) ? FREE : estimateMemory(options))),
    close: async () => void (await Promise.all([runtime, ...others.values()].map((each) => each.close()))),
  };
}
