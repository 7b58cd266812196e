import { readFile } from 'node:fs/promises';
import type { Tokenizer } from '@temperkit/chat';
import { at, InputError } from '@temperkit/core';

const TRAINING_TOKENS = 200_000;
const WINDOW = 500;
const HELD_OUT_WINDOWS = 48;
/** WikiText starts an article with ` = Title = `, and a section with more equals signs. */
const ARTICLE = /^(?= = [^=].* = \r?$)/m;

export interface Corpus {
  training: number[][];
  heldOut: number[][];
}

const windowsOf = (tokens: readonly number[]): number[][] =>
  Array.from({ length: Math.floor(tokens.length / WINDOW) }, (_, i) => tokens.slice(i * WINDOW, (i + 1) * WINDOW));

/** The first articles train. The held-out windows are spread evenly over the others, so no article is on both sides. */
export async function readCorpus(file: string, tokenizer: Tokenizer): Promise<Corpus> {
  const first: number[] = [];
  const rest: number[] = [];
  for (const article of (await readFile(file, 'utf8')).split(ARTICLE)) {
    const side = first.length < TRAINING_TOKENS ? first : rest;
    for (const token of tokenizer.encode(article)) side.push(token);
  }
  const spare = windowsOf(rest);
  if (spare.length < HELD_OUT_WINDOWS) {
    const needed = `${TRAINING_TOKENS} tokens to train on, and ${HELD_OUT_WINDOWS * WINDOW} more in later articles`;
    throw new InputError(`${file} is too short: the experiment needs ${needed}. Give WikiText-2's valid.txt.`);
  }
  const stride = spare.length / HELD_OUT_WINDOWS;
  return {
    training: windowsOf(first.slice(0, TRAINING_TOKENS)),
    heldOut: Array.from({ length: HELD_OUT_WINDOWS }, (_, i) => at(spare, Math.floor(i * stride))),
  };
}
