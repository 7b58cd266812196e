import { at, createRandom, deriveSeed, InputError, randomInt } from '@temperkit/core';
import {
  DIALECT_KINDS,
  fits,
  type HarnessChoice,
  type HarnessConfig,
  MODULE_KINDS,
  PRESETS,
  readChoice,
  resolveConfig,
  withBuiltIns,
} from './config.ts';
import type { Modules } from './modules/types.ts';

type Variants = Partial<Record<keyof HarnessConfig, readonly string[]>>;

export interface HarnessPoolOptions {
  seed: number;
  /** The variants to combine, by default all of each kind but `names` and `results`. Or a list of presets and combinations. */
  from?: Variants | readonly HarnessChoice[];
  /** Kept out of training: a preset's exact combination, or every combination with all the given variants. */
  holdOut?: readonly HarnessChoice[];
  modules?: Partial<Modules>;
}

export interface HarnessPool {
  readonly training: readonly HarnessConfig[];
  readonly heldOut: readonly HarnessConfig[];
  /** A training combination, which depends on the seed and the group's key alone: `draw(step, task.id)`. */
  draw(...key: readonly (string | number)[]): HarnessConfig;
  drawHeldOut(...key: readonly (string | number)[]): HarnessConfig;
}

const isList = (from: HarnessPoolOptions['from']): from is readonly HarnessChoice[] => Array.isArray(from);

function combine(variants: Variants, modules: Modules): HarnessConfig[] {
  for (const [kind, names = []] of Object.entries(variants)) {
    for (const name of names) readChoice({ [kind]: name }, modules);
  }
  return [...MODULE_KINDS, ...DIALECT_KINDS.filter((kind) => variants[kind])].reduce<HarnessConfig[]>(
    (configs, kind) => {
      const names = [...new Set(variants[kind] ?? Object.keys(modules[kind]))];
      return configs.flatMap((config) => names.map((name) => ({ ...config, [kind]: name })));
    },
    [PRESETS.minimal],
  );
}

/** Splits combinations of modules into those to train on and those held out, and draws uniformly from either. */
export function createHarnessPool({ seed, from = {}, holdOut = [], modules: own }: HarnessPoolOptions): HarnessPool {
  const modules = withBuiltIns(own);
  const all = isList(from) ? from.map((choice) => resolveConfig(choice, modules)) : combine(from, modules);
  if (all.length === 0) throw new InputError('"from" allows no combination. Put at least one name in each list.');

  const patterns = holdOut.map((choice) => {
    const pattern = readChoice(choice, modules);
    if (all.some((config) => fits(config, pattern))) return pattern;
    throw new InputError(`"holdOut" has ${JSON.stringify(choice)}, which fits nothing in "from". Add it there.`);
  });
  const isHeldOut = (config: HarnessConfig): boolean => patterns.some((pattern) => fits(config, pattern));
  const training = all.filter((config) => !isHeldOut(config));
  const heldOut = all.filter(isHeldOut);
  if (training.length === 0) throw new InputError('"holdOut" leaves no combination to train on. Hold out fewer.');

  const drawFrom = (configs: readonly HarnessConfig[], key: readonly (string | number)[]): HarnessConfig => {
    if (configs.length === 0) throw new InputError('No combination is held out. List some in "holdOut".');
    return { ...at(configs, randomInt(createRandom(deriveSeed(seed, 'harness', ...key)), 0, configs.length - 1)) };
  };
  return {
    training,
    heldOut,
    draw: (...key) => drawFrom(training, key),
    drawHeldOut: (...key) => drawFrom(heldOut, key),
  };
}
