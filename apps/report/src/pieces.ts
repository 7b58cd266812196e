import { createStreamDecoder, type Tokenizer } from '@temperkit/chat';
import { mean } from '@temperkit/core';
import { clip } from './clip.ts';
import type { Piece } from './report.ts';

const MOST_TOKENS = 1000;

/** A span's text, cut where its sampled tokens end. Tokens that spell one character together share their mean reward. */
export function piecesOf(
  tokenizer: Tokenizer,
  { tokens, mask }: { tokens: readonly number[]; mask: readonly number[] },
  rewards: readonly number[],
): Piece[] {
  const decoder = createStreamDecoder({ tokenizer, stopTokens: [] });
  const pieces: Piece[] = [];
  let held: number[] = [];
  let sampled = 0;
  const add = (text: string): void => {
    if (text === '') return;
    const last = pieces.at(-1);
    if (held.length > 0) pieces.push({ text, reward: Number(mean(held).toFixed(3)) });
    else if (last && last.reward === undefined) last.text += text;
    else pieces.push({ text });
    held = [];
  };
  for (const [index, token] of tokens.entries()) {
    if (mask[index] && sampled === MOST_TOKENS) break;
    if (mask[index]) held.push(rewards[sampled++] ?? 0);
    add(decoder.push(token));
  }
  add(decoder.flush());
  if (sampled < rewards.length) add(`\n[… ${rewards.length - sampled} more tokens in the log …]`);
  return pieces.map((piece) => ({ ...piece, text: clip(piece.text) }));
}
