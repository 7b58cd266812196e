import type { ToolSpec } from '@temperkit/core';
import { anyOf } from '../markup.ts';

/** The text of a reply after its thinking. */
export interface ReplyText {
  text: string;
  /** Where a tag stands. If the tag is a token, only that token counts, and not its spelling. */
  placesOf(tag: string): number[];
}

export interface Call {
  name: string;
  /** JSON text, or what was written where that cannot be read. */
  arguments: string;
  /** Where the model writes one. */
  id?: string;
}

/** A stretch of a reply that holds one call or more, tags included. */
export interface Block {
  start: number;
  end: number;
  calls: Call[];
}

/** One way in which models write calls. */
export interface Convention {
  read(reply: ReplyText, tools: readonly ToolSpec[]): Block[];
  /** Where calls start or may be starting in unsent text, or else its length. `isFirst`: none was sent before. */
  start(response: string, isFirst: boolean): number;
  /** The white space between a reply's text and its first call. */
  gap?: RegExp;
  /** What stands round the key when the arguments are `{key: 0}`, so that other text can take their place. */
  aroundKey: readonly [before: string, after: string];
  /** Jinja that writes `text` and `calls`, for a template that leaves them out. */
  jinja?: string;
  /** Whether a template that writes no calls means this convention, given its prompt with tools. */
  isAskedFor?(prompt: string, isToken: (tag: string) => boolean): boolean;
}

export const placesInText = (text: string, tag: string): number[] =>
  [...text.matchAll(anyOf([tag]))].map(({ index }) => index);

/** Where a tag starts in the text, or else where one might be starting at its end. */
export function startOfTag(text: string, tag: string): number {
  const whole = text.indexOf(tag);
  if (whole >= 0) return whole;
  let start = Math.max(0, text.length - tag.length + 1);
  while (!tag.startsWith(text.slice(start))) start++;
  return start;
}

export interface Tagged {
  open: string;
  close?: string;
  /** Where sound calls that start at `inside` end. Up to there, a tag is part of an argument. */
  soundEnd(text: string, inside: number): number | undefined;
  /** `isClosed`: the closing tag follows. None if the body is too broken to show a name and arguments. */
  read(body: string, isClosed: boolean): Call[];
}

/** The blocks that a tag opens. One runs to its closing tag, or else to the next block or the end of the turn. */
export function readTagged({ text, placesOf }: ReplyText, { open, close, soundEnd, read }: Tagged): Block[] {
  const [opens, closes] = [placesOf(open), close === undefined ? [] : placesOf(close)];
  const blocks: Block[] = [];
  for (const start of opens) {
    if (start < (blocks.at(-1)?.end ?? 0)) continue;
    const inside = start + open.length;
    const sound = soundEnd(text, inside);
    const least = sound ?? inside;
    const next = opens.find((place) => place >= least) ?? text.length;
    const closing = closes.find((place) => place >= least && place < next);
    const bodyEnd = close === undefined ? (sound ?? next) : (closing ?? next);
    const calls = read(text.slice(inside, bodyEnd), closing !== undefined);
    if (calls.length > 0)
      blocks.push({ start, end: bodyEnd + (closing === undefined ? 0 : (close ?? '').length), calls });
  }
  return blocks;
}
