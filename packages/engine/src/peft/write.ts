/** Writes a checkpoint's adapters as PEFT saves its own. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { at, type ExportOptions, InputError, sum } from '@temperkit/core';
import { expandHome } from '@temperkit/hub/internal';
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS } from '../hub/repository.ts';
import { type ParameterSpec, rowsOf } from '../models/architecture.ts';
import { writeDirectory } from '../storage/atomic-directory.ts';
import type { Checkpoint } from '../storage/checkpoint.ts';
import { copyTokenizerAndLicense, writeJson } from '../storage/model-files.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { quantizationOf } from '../storage/quantization.ts';
import { TrainedValues } from '../storage/trained-values.ts';
import { adapterSpecs } from '../weights/lora.ts';
import { type NewTensor, writeTensors } from '../weights/safetensors.ts';
import { stretchesOf } from '../weights/tensor-set.ts';
import { AdaptedFolder } from './adapted-folder.ts';
import { KEY_PREFIX, moduleOf, wrapperOf } from './names.ts';
import { transposed, type Update } from './updates.ts';

const INSTEAD = 'Export it as safetensors.';

/** What PEFT gives one adapter: a tensor of the file, or a layer's stack of experts. */
interface Unit {
  name: string;
  spec: ParameterSpec;
  first: number;
  rows: number;
}

function unitsOf(spec: ParameterSpec): Unit[] {
  if (spec.experts) return [{ name: spec.name, spec, first: 0, rows: rowsOf(spec) }];
  return [...stretchesOf(spec, 0, rowsOf(spec))].map(({ tensor, to, rows }) => ({
    name: tensor,
    spec,
    first: to,
    rows,
  }));
}

/** One update that equals the sum of several, at the given scale: their ranks side by side. */
function joined(updates: readonly Update[], { spec: { columns, experts = 1 }, rows }: Unit, scale: number): Update {
  const rank = sum(updates.map((update) => update.rank));
  const [down, up] = [new Float32Array(experts * rank * columns), new Float32Array(rows * rank)];
  let offset = 0;
  for (const own of updates) {
    const size = own.rank * columns;
    for (let expert = 0; expert < experts; expert++) {
      down.set(own.down.subarray(expert * size, (expert + 1) * size), (expert * rank + offset) * columns);
    }
    for (const [i, value] of own.up.entries()) {
      up[Math.floor(i / own.rank) * rank + offset + (i % own.rank)] = value * (own.scale / scale);
    }
    offset += own.rank;
  }
  return { down, up, rank, scale };
}

function requireAdaptersAlone(base: ModelFolder, checkpoint: Checkpoint, values: TrainedValues): void {
  const refuse = (reason: string): never => {
    throw new InputError(`${checkpoint.directory} cannot be written for PEFT: ${reason}. ${INSTEAD}`);
  };
  const { parameters, name } = base.architecture;
  if (name === 'kimi_k3') refuse('transformers has no Kimi K3');
  const rounded = quantizationOf(base, checkpoint)?.names;
  for (const spec of parameters) {
    if (rounded?.has(spec.name) && !base.tensors.isPacked(spec)) refuse('it was trained over weights in MXFP4');
    if (spec.role !== 'routing-bias') continue;
    const [before, after] = [base.tensors.read(spec), values.of(spec, { merge: true }).rows(0, rowsOf(spec))];
    if (before.some((value, i) => value !== after[i])) refuse("balanceExperts has moved its routers' biases");
  }
}

/** The updates of an adapter that was trained further. They go along, so that the result adapts the first base. */
function inheritedBy(units: readonly Unit[], base: ModelFolder): ReadonlyMap<string, Update> {
  if (!(base instanceof AdaptedFolder)) return new Map();
  const { updates, replaced } = base.changes;
  const names = new Set(units.map(({ name }) => name));
  const [other = replaced[0]?.name] =
    [...updates].find(([name, { magnitudes }]) => magnitudes || !names.has(name)) ?? [];
  if (other === undefined) return updates;
  throw new InputError(`The adapter that this run began from changes "${other}" by more than plain LoRA. ${INSTEAD}`);
}

function baseSettings(name: string): object {
  const folder = resolve(expandHome(name));
  const [path, revision = null] = existsSync(folder) ? [folder] : name.split('@');
  return { base_model_name_or_path: path, revision };
}

export function writeAdapter(base: ModelFolder, checkpoint: Checkpoint | undefined, options: ExportOptions): void {
  const values = new TrainedValues(base, checkpoint);
  const [lora, saved] = [checkpoint?.manifest.lora, values.saved];
  if (!checkpoint || !lora || !saved) {
    throw new InputError(`There is no adapter to write: these weights were not trained with model.lora. ${INSTEAD}`);
  }
  requireAdaptersAlone(base, checkpoint, values);
  const { architecture } = base;
  const units = architecture.parameters.filter(({ name }) => values.adapted.has(name)).flatMap(unitsOf);
  const inherited = inheritedBy(units, base);
  const scale = lora.alpha / lora.rank;

  const modules = units.map((unit) => {
    const { down, up } = adapterSpecs(unit.spec, lora.rank);
    const own = { down: saved.read(down), up: saved.read(up, unit.first, unit.rows), rank: lora.rank, scale };
    const update = joined([inherited.get(unit.name) ?? [], own].flat(), unit, scale);
    return { ...unit.spec, ...update, module: moduleOf(architecture, unit.name), rows: unit.rows };
  });
  const tensors = modules.flatMap(({ module, experts: stacked, columns, rows, down, up, rank }): NewTensor[] => {
    const experts = stacked ?? 1;
    const tensor = (kind: string, shape: number[], data: Float32Array): NewTensor => ({
      name: `${KEY_PREFIX}${stacked ? wrapperOf(module) : module}.lora_${kind}.weight`,
      dtype: options.dtype === 'bf16' ? 'BF16' : 'F32',
      shape,
      pieces: () => [data],
    });
    return [
      tensor('A', [experts * rank, columns], down),
      tensor('B', [rows / experts, experts * rank], transposed(up, experts)),
    ];
  });

  const [stacks, dense] = [modules.filter(({ experts }) => experts), modules.filter(({ experts }) => !experts)];
  // A short name would also match a vision tower's modules, and beside experts PEFT takes it for theirs.
  const isPlain = !architecture.copied && architecture.parameters.every(({ experts }) => !experts);
  const shortened = (module: string): string => (isPlain ? at(module.split('.').reverse(), 0) : module);
  const { rank } = at(modules, 0);
  const patternOf = (factor: number) =>
    Object.fromEntries(
      modules.filter((own) => own.rank !== rank).map((own) => [own.module.replaceAll('.', '\\.'), factor * own.rank]),
    );
  writeDirectory(options.directory, (staging) => {
    writeJson(join(staging, ADAPTER_CONFIG), {
      ...{ peft_type: 'LORA', task_type: 'CAUSAL_LM' },
      ...baseSettings(base instanceof AdaptedFolder ? base.baseName : options.base),
      ...{ r: rank, lora_alpha: scale * rank, rank_pattern: patternOf(1), alpha_pattern: patternOf(scale) },
      target_modules: [...new Set(dense.map(({ module }) => shortened(module)))],
      ...(stacks.length > 0 && { target_parameters: stacks.map(({ module }) => module) }),
      ...{ lora_dropout: 0, bias: 'none', inference_mode: true },
    });
    writeTensors(join(staging, ADAPTER_WEIGHTS), tensors);
    copyTokenizerAndLicense(base, staging);
  });
}
