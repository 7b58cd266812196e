/** A PEFT adapter as a model: its base, with the adapter added to each weight as it is read. */
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { at, codeOf, InputError } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS } from '../hub/repository.ts';
import { type ParameterSpec, rowsOf } from '../models/architecture.ts';
import { architectureOf, withTextSettings } from '../models/registry.ts';
import type { PlainPrecision } from '../ops/ops.ts';
import { COMPANIONS } from '../storage/model-files.ts';
import { ModelFolder } from '../storage/model-folder.ts';
import { merged } from '../weights/lora.ts';
import type { StoredTensor } from '../weights/safetensors.ts';
import { stretchesOf, TensorSet } from '../weights/tensor-set.ts';
import type { AdapterConfig } from './config.ts';
import { type Changes, readChanges, type Update } from './updates.ts';

/** In place. `values` are the rows of `spec` from `first` on. */
function addUpdate(values: Float32Array, spec: ParameterSpec, first: number, update: Update): void {
  const { down, up, rank, scale, magnitudes } = update;
  const count = values.length / spec.columns;
  merged(spec, () => values, down, up, { rank, alpha: scale * rank })(first, count);
  for (let index = 0; magnitudes && index < count; index++) {
    const row = values.subarray(index * spec.columns, (index + 1) * spec.columns);
    const factor = at(magnitudes, first + index) / Math.sqrt(row.reduce((sum, value) => sum + value * value, 0));
    row.set(row.map((value) => value * factor));
  }
}

class AdaptedTensors extends TensorSet {
  readonly #updates: Changes['updates'];

  constructor(tensors: readonly StoredTensor[], place: string, updates: Changes['updates']) {
    super(tensors, place);
    this.#updates = updates;
  }

  isUpdated({ name, parts }: ParameterSpec): boolean {
    return this.#updates.has(name) || parts.some(({ tensor }) => this.#updates.has(tensor));
  }

  override precisionOf(spec: ParameterSpec): PlainPrecision {
    return this.isUpdated(spec) ? 'f32' : super.precisionOf(spec);
  }

  override read(spec: ParameterSpec, first = 0, count = rowsOf(spec)): Float32Array {
    const values = super.read(spec, first, count);
    const ofStack = this.#updates.get(spec.name);
    if (ofStack) addUpdate(values, spec, first, ofStack);
    for (const { tensor, from, rows, to } of stretchesOf(spec, first, count)) {
      const update = this.#updates.get(tensor);
      const stretch = values.subarray(to * spec.columns, (to + rows) * spec.columns);
      if (update) addUpdate(stretch, { ...spec, experts: undefined }, from, update);
    }
    return values;
  }
}

/** A folder of links to the base's files but its weights, and to the adapter's own tokenizer and template where it has them. */
function linkedFolder(adapter: string, base: string, cache: string): string {
  const own = COMPANIONS.filter((name) => existsSync(join(adapter, name)));
  const isReplaced = (name: string): boolean =>
    own.includes(name) || (name.startsWith('chat_template.') && own.includes('tokenizer_config.json'));
  const isFile = (name: string) => statSync(join(base, name), { throwIfNoEntry: false })?.isFile();
  const inherited = readdirSync(base).filter(
    (name) => isFile(name) && !isReplaced(name) && !name.includes('.safetensors'),
  );
  const files = [...own.map((name) => join(adapter, name)), ...inherited.map((name) => join(base, name))];
  const directory = join(cache, digest(files), basename(adapter));
  mkdirSync(directory, { recursive: true });
  for (const file of files) {
    try {
      symlinkSync(file, join(directory, basename(file)));
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
  return directory;
}

export class AdaptedFolder extends ModelFolder {
  declare readonly directory: string;
  declare readonly config: ModelFolder['config'];
  declare readonly architecture: ModelFolder['architecture'];
  declare readonly tensors: TensorSet;
  readonly changes: Changes;
  /** The base, as the adapter names it. */
  readonly baseName: string;

  /** `cache` is a folder for the links that join the two. */
  constructor(adapter: string, settings: AdapterConfig, base: { name: string; directory: string }, cache: string) {
    super(base.directory);
    this.baseName = base.name;
    this.files.push(join(adapter, ADAPTER_CONFIG), join(adapter, ADAPTER_WEIGHTS));
    const untie = { tie_word_embeddings: false };
    const untied = withTextSettings({ ...this.config, ...untie }, untie);
    const apart = architectureOf(untied, base.directory);
    this.changes = readChanges(adapter, settings, apart);
    const { updates, replaced } = this.changes;

    const stored = [...this.tensors.tensors].map(([name, tensor]) => ({ ...tensor, name }));
    const [embedding, head] = [`${apart.ends.embedding}.weight`, `${apart.ends.head}.weight`];
    const isChanged = (name: string): boolean => updates.has(name) || replaced.some((tensor) => tensor.name === name);
    if (this.architecture.ends.head !== apart.ends.head && [embedding, head].some(isChanged)) {
      if (settings.ensure_weight_tying) {
        throw new InputError(`${adapter}: ensure_weight_tying is not supported. Merge the adapter with PEFT.`);
      }
      stored.push({ ...this.tensors.get(embedding), name: head });
      [this.config, this.architecture] = [untied, apart];
    }
    const tensors = new AdaptedTensors([...stored, ...replaced], adapter, updates);
    for (const spec of this.architecture.parameters) {
      tensors.check(spec);
      if (tensors.isPacked(spec) && (tensors.isUpdated(spec) || spec.parts.some(({ tensor }) => isChanged(tensor)))) {
        throw new InputError(`${adapter} changes "${spec.name}", which ${base.name} holds in MXFP4. Use a plain base.`);
      }
    }
    this.tensors = tensors;
    this.directory = linkedFolder(adapter, base.directory, cache);
  }
}
