/** The items of recent responses, for clients that send back an item's id in its place. */
import { InputError } from '@temperkit/core';
import { LRUCache } from 'lru-cache';

export class StoredItems {
  readonly #items: LRUCache<string, string>;

  /** Past `mostBytes`, the item that was used longest ago is forgotten. */
  constructor(mostBytes: number) {
    this.#items = new LRUCache({ maxSize: mostBytes, sizeCalculation: (json) => 2 * json.length });
  }

  add(item: { id: string }): void {
    this.#items.set(item.id, JSON.stringify(item));
  }

  /** A request's `input`, with each reference replaced by its item. Anything else is left for the schema to judge. */
  resolve(input: unknown): unknown {
    if (!Array.isArray(input)) return input;
    const seen = new Set<string>();
    return input.map((item, index) => {
      const { id, type, role } = Object(item);
      if (type !== 'item_reference' && (type != null || role !== undefined || id === undefined)) return item;
      const json = seen.has(id) ? undefined : this.#items.get(id);
      if (json) {
        seen.add(id);
        return JSON.parse(json);
      }
      const fault = seen.has(id)
        ? 'is referred to twice'
        : 'is not stored: only recent items are, until the server stops. Set "store": false, and send items whole';
      throw new InputError(`input[${index}]: the item ${JSON.stringify(id)?.slice(0, 80)} ${fault}.`);
    });
  }
}
