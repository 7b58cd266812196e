import { createHash } from 'node:crypto';
import type { LoadedWeights } from '../load.ts';
import type { Architecture, Network, Parameters } from '../models/architecture.ts';
import type { Activation, Ops, Weight } from '../ops/ops.ts';
import type { Checkpoint } from '../storage/checkpoint.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { parametersOf } from '../weights/weight-set.ts';
import type { TargetIdentity } from './config.ts';

/** The model that a head drafts for, on the device. */
export interface Target {
  ops: Ops;
  architecture: Architecture;
  parameters: Parameters;
  network: Network;
  embedding: Weight;
  qat: LoadedWeights['qat'];
  images: LoadedWeights['images'];
}

export function targetOf(ops: Ops, { architecture }: ModelFolder, weights: LoadedWeights): Target {
  const parameters = { ...parametersOf(weights.sets, weights.lora, weights.qat), imageRows: weights.images?.rowsOf };
  const network = architecture.build(ops, parameters);
  const embedding = parameters.weight(architecture.ends.embedding);
  return { ops, architecture, parameters, network, embedding, qat: weights.qat, images: weights.images };
}

/** It leaves out config.json, so that a model keeps its draft when a setting such as its context length is edited. */
export function identityOf(base: ModelFolder, checkpoint?: Checkpoint): TargetIdentity {
  if (!checkpoint) return { name: base.directory, fingerprint: base.weightsFingerprint };
  const fingerprint = createHash('sha256').update(base.weightsFingerprint).update(checkpoint.weightsHash);
  return { name: checkpoint.directory, fingerprint: fingerprint.digest('hex') };
}

/** Runs a forward pass, and returns its result, with each row's features from `layers` side by side. */
export function withFeatures<T>(
  layers: readonly number[],
  pass: (onLayer: (layer: number, features: Activation) => void) => T,
): { result: T; features: Float32Array } {
  let features = new Float32Array();
  const result = pass((layer, output) => {
    if (!layers.includes(layer)) return;
    const [rows, width] = output.shape;
    const values = output.dataSync<'float32'>();
    if (features.length === 0) features = new Float32Array(layers.length * output.size);
    for (const [depth, wanted] of layers.entries()) {
      if (wanted !== layer) continue;
      for (let row = 0; row < rows; row++) {
        features.set(values.subarray(row * width, (row + 1) * width), (row * layers.length + depth) * width);
      }
    }
  });
  return { result, features };
}
