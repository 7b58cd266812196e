/** What an adapter's tensors do to a model's. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { at, InputError } from '@temperkit/core';
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS } from '../hub/repository.ts';
import { type Architecture, type ParameterSpec, rowsOf } from '../models/architecture.ts';
import { listTensors, placeOf, readValues, type StoredTensor } from '../weights/safetensors.ts';
import { type AdapterConfig, rankAndScaleOf } from './config.ts';
import { KEY_PREFIX, unwrapped } from './names.ts';

/** scale × up × down, laid out as the engine's own adapters are. */
export interface Update {
  down: Float32Array;
  up: Float32Array;
  rank: number;
  scale: number;
  /** DoRA's: the length of each row of the sum. */
  magnitudes?: Float32Array;
}

export interface Changes {
  /** By the name of a tensor, or of a stack of experts. */
  updates: Map<string, Update>;
  /** Tensors that were trained whole, under the model's names for them. */
  replaced: StoredTensor[];
}

const KEY = /^(.+?)\.(?:lora_(A|B)\.weight|lora_(embedding_[AB]|magnitude_vector)(?:\.weight)?)$/;

export function transposed(values: Float32Array, rows: number): Float32Array {
  const columns = values.length / rows;
  return values.map((_, i) => at(values, (i % rows) * columns + Math.floor(i / rows)));
}

/** PEFT holds the experts' `up` as [outputs, rank, experts], and the engine as [experts, outputs, rank]. */
const expertsFirst = (up: Float32Array, experts: number): Float32Array => transposed(up, up.length / experts);

interface Target {
  /** For `Changes.updates`. */
  name: string;
  spec: ParameterSpec;
  rows: number;
  experts: number;
}

function updateOf(config: AdapterConfig, module: string, target: Target, own: Map<string, StoredTensor>): Update {
  const { spec, rows, experts } = target;
  const { rank, scale } = rankAndScaleOf(config, module);
  const { file } = at([...own.values()], 0);
  const take = (kind: string, ...shape: number[]): Float32Array => {
    const tensor = own.get(kind);
    own.delete(kind);
    if (!tensor) throw new InputError(`${file}: lora_${kind} of "${module}" is missing.`);
    if (String(tensor.shape) === String(shape)) return readValues(tensor);
    const asked = `the base model and ${ADAPTER_CONFIG} ask for [${shape}]. Is this the base that it was trained on?`;
    throw new InputError(`${placeOf(tensor)} has shape [${tensor.shape}], but ${asked}`);
  };
  const update: Update = own.has('embedding_A')
    ? {
        ...{ rank, scale, up: transposed(take('embedding_A', rank, rows), rank) },
        down: transposed(take('embedding_B', spec.columns, rank), spec.columns),
      }
    : {
        ...{ rank, scale, down: take('A', experts * rank, spec.columns) },
        up: expertsFirst(take('B', rows, experts * rank), experts),
        magnitudes: config.use_dora ? take('magnitude_vector', rows) : undefined,
      };
  const [left] = own.values();
  if (left)
    throw new InputError(`${placeOf(left)} is not supported${config.use_dora ? ': DoRA works on projections' : ''}.`);
  return update;
}

function adapterTensors(directory: string): StoredTensor[] {
  const file = join(directory, ADAPTER_WEIGHTS);
  if (!existsSync(file) && existsSync(join(directory, 'adapter_model.bin'))) {
    throw new InputError(`${directory}: the engine does not read adapter_model.bin. Save the adapter as safetensors.`);
  }
  const tensors = listTensors(file);
  if (tensors.length === 0) throw new InputError(`${file} holds no tensors. Save the adapter again.`);
  return tensors;
}

/** `architecture` has its head apart from its embedding, since an adapter may change either alone. */
export function readChanges(directory: string, config: AdapterConfig, architecture: Architecture): Changes {
  const nameOf = (name: string): string => unwrapped(architecture, name);
  const parts = new Map(
    architecture.parameters.flatMap((spec) =>
      spec.parts.map(({ tensor: name, rows }) => [nameOf(name), { name, spec, rows, experts: 1 }] as const),
    ),
  );
  const stacks = new Map(
    architecture.parameters.filter(({ experts }) => experts).map((spec) => [nameOf(spec.name), spec]),
  );
  const misplaced = (tensor: StoredTensor): never => {
    throw new InputError(`${placeOf(tensor)} has no place in the text model of this ${architecture.name} base.`);
  };

  const changes: Changes = { updates: new Map(), replaced: [] };
  const modules = new Map<string, Map<string, StoredTensor>>();
  for (const tensor of adapterTensors(directory)) {
    const key = tensor.name.replace(KEY_PREFIX, '');
    const [, module, plain, kind = plain] = KEY.exec(key) ?? [];
    if (module && kind) modules.set(module, (modules.get(module) ?? new Map()).set(kind, tensor));
    else
      changes.replaced.push({
        ...tensor,
        name: (parts.get(nameOf(key.replace('.base_layer', ''))) ?? misplaced(tensor)).name,
      });
  }

  for (const [module, own] of modules) {
    const up = own.get('B');
    // A tower that text never reached has learned nothing.
    if (up && architecture.copied?.test(module) && readValues(up).every((value) => value === 0)) continue;
    const wrapped = module.replace(/\.base_layer$/, '');
    const stack = ['gate_up_proj', 'down_proj'].flatMap((parameter) => {
      const spec = stacks.get(nameOf(`${wrapped}.${parameter}`));
      const { experts = 1 } = spec ?? {};
      const fits = spec && up?.shape[0] === rowsOf(spec) / experts && own.get('A')?.shape[1] === spec.columns;
      return fits ? { parameter, target: { name: spec.name, spec, rows: rowsOf(spec) / experts, experts } } : [];
    })[0];
    const target = stack?.target ?? parts.get(nameOf(module)) ?? misplaced(at([...own.values()], 0));
    // Patterns are matched against a parameter's name where that, and not its module, was the target.
    const matched = stack
      ? `${wrapped}.${stack.parameter}`
      : target.spec.role === 'router'
        ? `${module}.weight`
        : module;
    changes.updates.set(target.name, updateOf(config, matched, target, own));
  }
  return changes;
}
