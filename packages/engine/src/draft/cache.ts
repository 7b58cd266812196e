import { at } from '@temperkit/core';
import type { Heads, LayerCache, Ops } from '../ops/ops.ts';

/**
 * What a draft head remembers of one sequence. It lies after the target's caches, and is forked, cut and saved with them.
 *
 * The head reads features only when it next drafts, so a sequence that never drafts pays for little but their copying.
 * They are kept after that too: row t of the head depends on token t + 1, so a cut at any length needs one of them again.
 */
export class DraftCache implements LayerCache {
  /** The target's, for each token in its caches. None is ever written to, so forks share them. */
  readonly features: Float32Array[];
  /** The head's own keys and values, for as many of them as it has read. */
  readonly keys: LayerCache;

  private constructor(keys: LayerCache, features: Float32Array[]) {
    this.keys = keys;
    this.features = features;
  }

  static create(ops: Ops, heads: Heads, saved?: Float32Array): DraftCache {
    if (!saved) return new DraftCache(ops.createCache(heads), []);
    const [length, width] = [at(saved, 0), at(saved, 1)];
    const features = Array.from({ length }, (_, row) => saved.slice(2 + row * width, 2 + (row + 1) * width));
    return new DraftCache(ops.createCache(heads, saved.subarray(2 + length * width)), features);
  }

  get length(): number {
    return this.features.length;
  }

  get footprint(): number {
    return this.length;
  }

  fork(): DraftCache {
    return new DraftCache(this.keys.fork(), [...this.features]);
  }

  reach(length: number): number {
    return Math.min(length, this.length);
  }

  truncate(length: number): void {
    this.features.length = this.reach(length);
    this.keys.truncate(Math.max(0, this.length - 1));
  }

  /** The length and the width, the features, then the keys and values. */
  save(): Float32Array {
    const [keys, width] = [this.keys.save(), this.features[0]?.length ?? 0];
    const saved = new Float32Array(2 + this.length * width + keys.length);
    saved.set([this.length, width]);
    for (const [row, features] of this.features.entries()) saved.set(features, 2 + row * width);
    saved.set(keys, 2 + this.length * width);
    return saved;
  }

  dispose(): void {
    this.features.length = 0;
    this.keys.dispose();
  }
}
