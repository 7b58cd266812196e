import { loadChatFormat } from '@temperkit/chat';
import type { Row } from '@temperkit/core';
import { resolveModel } from '@temperkit/engine';
import { sftRow } from '@temperkit/rl';
import { readCorpus } from '../qat/corpus.ts';

export const SMALL_MODEL = 'HuggingFaceTB/SmolLM2-135M';

/** Prints its figures, and says whether they are within their limit. */
export type Check = (paths: { file: string; scratch: string }) => Promise<boolean>;

/** Windows of 500 tokens, for training and from other articles. Every SmolLM2 has this tokenizer. */
export async function corpusIn(file: string) {
  const directory = await resolveModel(SMALL_MODEL);
  // A base model has no template.
  const template = '{% for message in messages %}{{ message.content + eos_token }}{% endfor %}';
  const { tokenizer } = await loadChatFormat(directory, { template });
  return { directory, tokenizer, ...(await readCorpus(file, tokenizer)) };
}

export const rowOf = (tokens: number[]): Row => sftRow({ tokens, mask: tokens.map((_, i) => Math.min(i, 1)) });
