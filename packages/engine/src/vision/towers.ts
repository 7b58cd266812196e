import type { Ops } from '../ops/ops.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { ImageCache } from './image-cache.ts';
import { loadTower, towerFingerprint } from './tower.ts';

/** One tower and one cache for all of a device's models that read images alike: a base, its checkpoints and its exports. */
export class Towers {
  readonly #ops: Ops;
  readonly #cacheBytes: number;
  readonly #fingerprints = new WeakMap<ModelFolder, string>();
  readonly #caches = new Map<string, ImageCache>();

  constructor(ops: Ops, cacheBytes: number) {
    this.#ops = ops;
    this.#cacheBytes = cacheBytes;
  }

  /** `undefined` for a model that reads only text. */
  cacheOf(folder: ModelFolder): ImageCache | undefined {
    const { vision, vocabularySize: firstId } = folder.architecture;
    if (!vision) return undefined;
    const fingerprint = this.#fingerprints.get(folder) ?? towerFingerprint(folder, vision);
    const options = { firstId, tokensPerTile: vision.tokensPerTile, bytes: this.#cacheBytes };
    const cache = this.#caches.get(fingerprint) ?? new ImageCache(loadTower(this.#ops, folder, vision), options);
    this.#fingerprints.set(folder, fingerprint);
    this.#caches.set(fingerprint, cache);
    return cache;
  }
}
