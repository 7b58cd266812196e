import { join } from 'node:path';
import type { ParameterSpec } from '../models/architecture.ts';
import { ModelFolder } from '../storage/model-folder.ts';
import { splitFusedExperts } from '../weights/fused-experts.ts';
import { listTensors } from '../weights/safetensors.ts';
import { TensorSet } from '../weights/tensor-set.ts';
import { fixture } from './fixtures.ts';

/** transformers' gradient of a fixture's mean loss, under the names of `specs`. */
export function expectedGradients(name: string, specs: readonly ParameterSpec[]): TensorSet {
  const { copied } = new ModelFolder(fixture(name)).architecture;
  const stored = listTensors(join(fixture(name), 'gradients.safetensors')).filter(({ name }) => !copied?.test(name));
  return new TensorSet(splitFusedExperts(stored, specs), name);
}
