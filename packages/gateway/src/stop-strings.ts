import { startOfTag } from '@temperkit/chat';

/** Passes text on up to the first of some strings, and holds back whatever might be the start of one. */
export class StopStrings {
  /** The string that ended the text, once one has. */
  met: string | undefined;
  readonly #stops: readonly string[];
  #held = '';

  constructor(stops: readonly string[]) {
    this.#stops = stops;
  }

  push(more: string): string {
    if (this.met !== undefined) return '';
    const text = this.#held + more;
    const found = this.#stops.filter((stop) => text.includes(stop));
    this.met = found.sort((a, b) => text.indexOf(a) - text.indexOf(b))[0];
    const end = Math.min(
      text.length,
      ...(found.length > 0 ? found : this.#stops).map((stop) => startOfTag(text, stop)),
    );
    this.#held = this.met === undefined ? text.slice(end) : '';
    return text.slice(0, end);
  }

  flush(): string {
    return this.#held;
  }
}
