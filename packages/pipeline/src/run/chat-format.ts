import { readFile } from 'node:fs/promises';
import { type ChatFormat, loadChatFormat } from '@temperkit/chat';
import { at, InputError, type ModelInfo } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import type { Recipe } from '../recipe/schema.ts';
import { chatOptionsOf } from '../settings/template.ts';

/** The model's chat format under the recipe's template. `template` identifies that template, if it names one. */
export async function loadFormat(
  { model, sft, rl, mopd }: Recipe,
  { directory, vocabularySize }: ModelInfo,
): Promise<{ format: ChatFormat; template: string | undefined; warnings: string[] }> {
  const options = chatOptionsOf(model);
  const format = await loadChatFormat(directory, { ...options, addMarkers: true });
  if (format.newTokens && model.merge) {
    throw new InputError(`model.merge: ${model.base} lacks XTML's markers. Merge into a base that has them.`);
  }
  if (format.newTokens && !sft) {
    throw new InputError(
      `model.template: ${model.base} lacks XTML's markers, and only sft can teach them. ` +
        'Add an sft stage, or use a model that was trained with them.',
    );
  }
  const end = at(format.stopTokens, 0);
  if (end >= vocabularySize && !format.newTokens?.some(({ id }) => id === end)) {
    throw new InputError(
      `${model.base} cannot end a turn: the template's ${format.tokenizer.decode([end])} is token ${end}, and the model ` +
        `has only ${vocabularySize}. Set model.template to one that ends a turn with {{ eos_token }}.`,
    );
  }
  // LoRA leaves the embeddings alone, and RL cannot reward a token that is never sampled. New rows start apart.
  const willNotLearnIt = sft ? model.lora && !format.newTokens : (rl ?? mopd);
  const warning =
    `model.template ends a turn with ${format.unfamiliarEnd}, which ${model.base} may never have learned to write. ` +
    'Its replies would then all be cut off. Teach it with sft and no model.lora, or end a turn with {{ eos_token }}.';
  const template = options.templateFile ? digest([await readFile(options.templateFile, 'utf8')]) : options.template;
  return { format, template, warnings: format.unfamiliarEnd && willNotLearnIt ? [warning] : [] };
}
