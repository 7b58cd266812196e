/**
 * The tower's output for each image, by the image's hash.
 *
 * Every token of an image gets an id of its own, beyond the vocabulary, and no id is ever given out twice. So whatever
 * takes equal ids for equal content, as attention caches and prefix trees do, needs to know nothing of images.
 */
import { at, createLimiter, InputError, type Media, TemperkitError } from '@temperkit/core';
import { pixelsOf } from '@temperkit/images';
import type { Tower } from './tower.ts';

export interface WithMedia {
  tokens: ArrayLike<number>;
  media?: readonly Media[];
}

interface Entry {
  firstId: number;
  tiles: Float32Array[];
  /** The calls that are reading it. */
  holders: number;
}

const MOST_ID = 2 ** 31 - 1;

const keyOf = ({ image, starts }: Media): string => `${image.hash} ${starts.length > 1 ? 'split' : 'whole'}`;
const bytesOf = ({ tiles }: Entry): number => tiles.length * at(tiles, 0).byteLength;

export interface ImageCacheOptions {
  /** The first id that is no token of the model's. */
  firstId: number;
  tokensPerTile: number;
  /** Beyond this, the images that have gone unused longest are forgotten. */
  bytes: number;
}

export class ImageCache {
  /** How many tiles the tower has been run on. */
  encodedTiles = 0;
  readonly #tower: Tower;
  readonly #options: ImageCacheOptions;
  /** The one that was used last comes last. */
  readonly #entries = new Map<string, Entry>();
  /** By the id of a tile's first token. */
  readonly #tiles = new Map<number, Float32Array>();
  /** One image at a time, so that the attempts of a group find what the first of them encoded. */
  readonly #inTurn = createLimiter(1);
  #nextId: number;
  #bytes = 0;

  constructor(tower: Tower, options: ImageCacheOptions) {
    this.#tower = tower;
    this.#options = options;
    this.#nextId = options.firstId;
  }

  /** Calls `use` with each sequence's images as ids, which hold until it ends. Once `signal` aborts, none is encoded. */
  async withIds<S extends WithMedia, T>(
    sequences: readonly S[],
    use: (sequences: S[]) => T | Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const { tokensPerTile } = this.#options;
    const held: Entry[] = [];
    try {
      const placed: S[] = [];
      for (const sequence of sequences) {
        const tokens = Array.from(sequence.tokens);
        for (const media of sequence.media ?? []) {
          const entry = this.#hold(media) ?? (await this.#inTurn(() => this.#encode(media, signal)));
          if (!entry) continue;
          held.push(entry);
          if (media.starts.length !== entry.tiles.length) {
            throw new InputError(
              `media has ${media.starts.length} starts for an image of ${entry.tiles.length} tiles.`,
            );
          }
          let id = entry.firstId;
          for (const start of media.starts) for (let i = 0; i < tokensPerTile; i++) tokens[start + i] = id++;
        }
        placed.push({ ...sequence, tokens });
      }
      return await use(placed);
    } finally {
      for (const entry of held) entry.holders--;
      this.#shrink();
    }
  }

  /** The embeddings of such ids, a row each. */
  readonly rowsOf = (ids: Int32Array): Float32Array => {
    const { firstId, tokensPerTile } = this.#options;
    let rows = new Float32Array();
    for (const [index, id] of ids.entries()) {
      const row = (id - firstId) % tokensPerTile;
      const tile = this.#tiles.get(id - row);
      if (!tile) throw new RangeError(`no image has the id ${id}`);
      const width = tile.length / tokensPerTile;
      if (index === 0) rows = new Float32Array(ids.length * width);
      rows.set(tile.subarray(row * width, (row + 1) * width), index * width);
    }
    return rows;
  };

  #hold(media: Media): Entry | undefined {
    const key = keyOf(media);
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    entry.holders++;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry;
  }

  async #encode(media: Media, signal: AbortSignal | undefined): Promise<Entry | undefined> {
    if (signal?.aborted || this.#entries.has(keyOf(media))) return this.#hold(media);
    const { tokensPerTile } = this.#options;
    const tiles = this.#tower(await pixelsOf(media.image), media.starts.length > 1);
    const entry = { firstId: this.#nextId, tiles, holders: 1 };
    if (entry.firstId + tiles.length * tokensPerTile > MOST_ID) {
      throw new TemperkitError('The runtime has read more images than it has ids for. Start it again.');
    }
    for (const tile of tiles) {
      this.#tiles.set(this.#nextId, tile);
      this.#nextId += tokensPerTile;
    }
    this.#entries.set(keyOf(media), entry);
    this.#bytes += bytesOf(entry);
    this.encodedTiles += tiles.length;
    return entry;
  }

  #shrink(): void {
    for (const [key, entry] of this.#entries) {
      if (this.#bytes <= this.#options.bytes) return;
      if (entry.holders > 0) continue;
      this.#entries.delete(key);
      this.#bytes -= bytesOf(entry);
      for (const tile of entry.tiles.keys()) this.#tiles.delete(entry.firstId + tile * this.#options.tokensPerTile);
    }
  }
}

const hasMedia = ({ media }: Pick<WithMedia, 'media'>): boolean => Boolean(media?.length);

/** As `withIds`, but for text alone `use` is called at once. */
export function withImages<S extends WithMedia, T>(
  cache: ImageCache | undefined,
  sequences: S[],
  use: (sequences: S[]) => T | Promise<T>,
  signal?: AbortSignal,
): T | Promise<T> {
  return cache && sequences.some(hasMedia) ? cache.withIds(sequences, use, signal) : use(sequences);
}
