import { InputError } from '@temperkit/core';
import { MAX_ROW_LENGTH } from '../limits.ts';

export interface Piece {
  text: string;
  line: number;
}

/**
 * Cuts JSON text into the elements of a top-level array, or into objects that follow one another, as the text arrives.
 *
 * It follows only strings and brackets and leaves the rest to `JSON.parse`. So memory holds one row at a time, each
 * row knows its line, and a mistake inside one row costs only that row.
 */
export class JsonSplitter {
  readonly #file: string;
  #line: number;
  #isInList = false;
  /** Open brackets within the current piece. */
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  #isInComment = false;
  #previous = '';
  #piece: Piece | undefined;

  constructor(file: string, line = 1) {
    this.#file = file;
    this.#line = line;
  }

  *push(chunk: string): Generator<Piece> {
    let start = 0;
    for (let i = 0; i < chunk.length; i++) {
      const character = chunk.charAt(i);
      if (character === '\n') this.#line++;
      if (!this.#piece) {
        if (!this.#opensPiece(character)) continue;
        this.#piece = { text: '', line: this.#line };
        start = i;
      }
      if (!this.#closesPiece(character)) continue;
      const isSeparator = character === ',' || character === ']';
      yield { text: this.#piece.text + chunk.slice(start, isSeparator ? i : i + 1), line: this.#piece.line };
      this.#piece = undefined;
      if (character === ']') this.#isInList = false;
    }
    if (!this.#piece) return;
    this.#piece.text += chunk.slice(start);
    if (this.#piece.text.length > MAX_ROW_LENGTH) {
      this.#fail(`this value is longer than ${MAX_ROW_LENGTH} characters. Save the rows as JSONL, one a line`);
    }
  }

  end(): void {
    if (!this.#piece && !this.#isInList) return;
    this.#fail('a bracket or a quote is never closed. Close it, or check that the file was not cut short');
  }

  #opensPiece(character: string): boolean {
    // Between rows, a line of comment or a Markdown fence is passed over.
    const opensComment = '#`'.includes(character) || (character === '/' && this.#previous === '/');
    this.#isInComment = this.#isInComment ? character !== '\n' : opensComment;
    this.#previous = character;
    if (this.#isInComment || character === '/' || character === ',' || character.trim() === '') return false;
    if (character === (this.#isInList ? ']' : '[')) {
      this.#isInList = !this.#isInList;
      return false;
    }
    if (this.#isInList || character === '{') return true;
    return this.#fail(`expected a list or an object, but found ${JSON.stringify(character)}. Correct the JSON`);
  }

  #closesPiece(character: string): boolean {
    if (this.#isInString) {
      if (character === '\n')
        this.#fail('a quote is not closed on its line. Close it, and write line breaks as \\n', this.#line - 1);
      if (character === '"' && !this.#isEscaped) this.#isInString = false;
      this.#isEscaped = character === '\\' && !this.#isEscaped;
    } else if (character === '"') this.#isInString = true;
    else if (character === '{' || character === '[') this.#depth++;
    else if (this.#depth === 0) return character === ',' || character === ']';
    else if (character === '}' || character === ']') return --this.#depth === 0 && character === '}';
    return false;
  }

  #fail(problem: string, line = this.#piece?.line ?? this.#line): never {
    throw new InputError(`${this.#file} line ${line}: ${problem}.`);
  }
}
