/**
 * Which tokens a constrained sample may take next.
 *
 * Grammar libraries allow whatever keeps the text a valid prefix, so a model that rambles is cut off in the middle of a
 * string. Here a token is allowed only if the JSON can still be closed in the tokens that would be left.
 */
import { at, type Constraint, InputError, type SampleRequest } from '@temperkit/core';
import { compileSchema } from './grammar.ts';
import { Lexicon } from './lexicon.ts';
import { type Pattern, Patterns } from './patterns.ts';

/** Given prompt plus output, which may only grow from call to call. It never gives an empty list. */
export type Guide = (tokens: readonly number[]) => readonly number[];

interface Grammar {
  patterns: Patterns;
  root: Pattern;
  /** The tokens that it takes to write a pattern's shortest match. */
  tokensToFinish(rest: Pattern): number;
}

const KEPT_GRAMMARS = 16;
/** A grammar grows as it is matched. Past this it is compiled afresh. */
const KEPT_PATTERNS = 20_000;

function createGrammar({ schema, lenient, suffix = '' }: Constraint, lexicon: Lexicon): Grammar {
  const patterns = new Patterns();
  const byPattern = new Map<Pattern, number>();
  const byText = new Map<string, number>();
  return {
    patterns,
    root: patterns.sequence(compileSchema(patterns, schema, lenient), suffix),
    tokensToFinish(rest) {
      let count = byPattern.get(rest);
      if (count !== undefined || rest.shortest === undefined) return count ?? Infinity;
      count = byText.get(rest.shortest) ?? lexicon.fewestTokens(rest.shortest);
      byText.set(rest.shortest, count);
      byPattern.set(rest, count);
      return count;
    },
  };
}

/** Makes each request's guide. It keeps the last vocabulary and a few schemas, which changes no result. */
export class Guides {
  readonly #grammars = new Map<string, Grammar>();
  #lexicon: Lexicon | undefined;

  /** Throws if the request cannot be met. The guide depends on nothing but the request, so a pause loses nothing. */
  open({ constraint, prompt, maxTokens }: SampleRequest, contextLength: number): Guide | undefined {
    if (!constraint) return undefined;
    const { start, opening = [], closing } = constraint;
    const { lexicon, patterns, root, tokensToFinish } = this.#prepare(constraint);
    const end = Math.min(prompt.length + maxTokens, contextLength);
    const jsonStart = start + opening.length;
    let [position, rest, closed] = [start, root, 0];

    /** The token that must come next, outside the JSON. */
    const forced = (): number | undefined =>
      position < jsonStart ? opening[position - start] : closed > 0 ? closing[closed] : undefined;

    const catchUp = (tokens: ArrayLike<number>): void => {
      for (; position < tokens.length; position++) {
        const [token, due] = [at(tokens, position), forced()];
        const closes = position >= jsonStart && rest.shortest === '' && token === closing[closed];
        if (closes) closed++;
        else if (due === undefined && lexicon.spelling(token).length > 0) {
          rest = lexicon.spelling(token).reduce((pattern, byte) => pattern.after(byte), rest);
        } else if (token !== due) rest = patterns.nothing;
        if (rest !== patterns.nothing && closed < closing.length) continue;
        throw new InputError(`sample: the constraint allows nothing after prompt[${position}]. Check its "start".`);
      }
    };

    catchUp(prompt);
    const needed = Math.max(0, jsonStart - position) + tokensToFinish(rest) + closing.length - closed;
    if (needed === Infinity) throw new InputError(`The vocabulary cannot spell ${JSON.stringify(rest.shortest)}.`);
    if (position + needed > end) {
      const limit = end === contextLength ? "the model's context has room for" : 'the limit is';
      const room = Math.max(0, end - position);
      throw new InputError(`The shortest reply that fits the schema takes ${needed} tokens, but ${limit} ${room}.`);
    }

    return (tokens) => {
      catchUp(tokens);
      const due = forced();
      if (due !== undefined) return [due];
      const spare = end - position - 1 - closing.length;
      const allowed = lexicon.matching(rest, (after) => tokensToFinish(after) <= spare);
      if (rest.shortest === '') allowed.push(at(closing, 0));
      return allowed;
    };
  }

  #prepare(constraint: Constraint): Grammar & { lexicon: Lexicon } {
    const { schema, lenient, suffix, spellings } = constraint;
    if (!this.#lexicon?.isOf(spellings)) {
      this.#lexicon = new Lexicon(spellings);
      this.#grammars.clear();
    }
    const key = JSON.stringify([schema, lenient, suffix]);
    const kept = this.#grammars.get(key);
    const grammar = kept && kept.patterns.size < KEPT_PATTERNS ? kept : createGrammar(constraint, this.#lexicon);
    this.#grammars.delete(key);
    this.#grammars.set(key, grammar);
    const [oldest = key] = this.#grammars.keys();
    if (this.#grammars.size > KEPT_GRAMMARS) this.#grammars.delete(oldest);
    return { ...grammar, lexicon: this.#lexicon };
  }
}
