/**
 * Regular languages over bytes, matched by derivatives: what may follow a byte is itself a pattern.
 *
 * Equal patterns are one object, which remembers its derivatives, so matching builds an automaton as it goes.
 * Strings here hold one byte in each character.
 */
import { InputError } from '@temperkit/core';

export interface Pattern {
  readonly id: number;
  /**
   * Its shortest match, and of those the first in byte order; `undefined` if nothing matches. Under that rule, what is
   * left of the shortest match is again the shortest, so a plan to finish stays good while it is followed.
   */
  readonly shortest: string | undefined;
  /** What may follow this byte. */
  after(byte: number): Pattern;
}

const LONGEST_SHORTEST = 100_000;

const earlier = (a: string, b: string): string => (a.length < b.length || (a.length === b.length && a < b) ? a : b);

function checkLength(bytes: number): void {
  if (bytes <= LONGEST_SHORTEST) return;
  throw new InputError(`The shortest JSON that fits the schema is over ${LONGEST_SHORTEST} bytes long.`);
}

class Interned implements Pattern {
  readonly id: number;
  readonly shortest: string | undefined;
  readonly #derive: (byte: number) => Pattern;
  #next: (Pattern | undefined)[] | undefined;

  constructor(id: number, shortest: string | undefined, derive: (byte: number) => Pattern) {
    checkLength(shortest?.length ?? 0);
    this.id = id;
    this.shortest = shortest;
    this.#derive = derive;
  }

  after(byte: number): Pattern {
    this.#next ??= new Array(256);
    this.#next[byte] ??= this.#derive(byte);
    return this.#next[byte];
  }
}

/** Makes patterns, and owns them: those of two makers do not mix. */
export class Patterns {
  readonly #known = new Map<string, Pattern>();
  readonly #choices = new Map<Pattern, readonly Pattern[]>();
  readonly nothing: Pattern = this.#intern('nothing', undefined, () => this.nothing);
  readonly empty: Pattern = this.#intern('empty', '', () => this.nothing);

  get size(): number {
    return this.#known.size;
  }

  /** One byte, from `low` to `high`. */
  range(low: number, high: number): Pattern {
    if (low > high) return this.nothing;
    const derive = (byte: number): Pattern => (byte >= low && byte <= high ? this.empty : this.nothing);
    return this.#intern(`${low}-${high}`, String.fromCharCode(low), derive);
  }

  text(text: string): Pattern {
    return [...Buffer.from(text)].reduceRight((rest, byte) => this.#pair(this.range(byte, byte), rest), this.empty);
  }

  sequence(...parts: readonly (Pattern | string)[]): Pattern {
    return parts.reduceRight<Pattern>(
      (rest, part) => this.#pair(typeof part === 'string' ? this.text(part) : part, rest),
      this.empty,
    );
  }

  anyOf(choices: readonly Pattern[]): Pattern {
    const distinct = new Set(choices.flatMap((choice) => this.#choices.get(choice) ?? choice));
    const live = [...distinct].filter((choice) => choice !== this.nothing).sort((a, b) => a.id - b.id);
    if (live.length < 2) return live[0] ?? this.nothing;
    const pattern = this.#intern(
      live.map(({ id }) => id).join('|'),
      live.flatMap(({ shortest }) => shortest ?? []).reduce(earlier),
      (byte) => this.anyOf(live.map((choice) => choice.after(byte))),
    );
    this.#choices.set(pattern, live);
    return pattern;
  }

  optional(pattern: Pattern): Pattern {
    return this.anyOf([this.empty, pattern]);
  }

  /** `item` must not match the empty string. */
  repeat(item: Pattern, least: number, most: number): Pattern {
    if (least > most) return this.nothing;
    if (most === 0 || item.shortest === undefined) return least === 0 ? this.empty : this.nothing;
    checkLength(item.shortest.length * least);
    return this.#intern(`${item.id}{${least},${most}}`, item.shortest.repeat(least), (byte) =>
      this.#pair(item.after(byte), this.repeat(item, Math.max(0, least - 1), most - 1)),
    );
  }

  #pair(first: Pattern, second: Pattern): Pattern {
    if (first.shortest === undefined || second.shortest === undefined) return this.nothing;
    if (first === this.empty) return second;
    if (second === this.empty) return first;
    return this.#intern(`${first.id} ${second.id}`, first.shortest + second.shortest, (byte) => {
      const within = this.#pair(first.after(byte), second);
      return first.shortest === '' ? this.anyOf([within, second.after(byte)]) : within;
    });
  }

  #intern(key: string, shortest: string | undefined, derive: (byte: number) => Pattern): Pattern {
    const pattern = this.#known.get(key) ?? new Interned(this.#known.size, shortest, derive);
    this.#known.set(key, pattern);
    return pattern;
  }
}
