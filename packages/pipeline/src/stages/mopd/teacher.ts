import { loadChatFormat } from '@temperkit/chat';
import { InputError, type ModelInfo } from '@temperkit/core';
import { chatOptionsOf } from '../../settings/template.ts';
import type { Inputs } from '../shared/stage.ts';

/** `mopd.teacher` must read whatever the student writes. */
export async function describeTeacher(
  { recipe, runtime, info, format, domains, signal }: Inputs,
  name: string,
): Promise<ModelInfo> {
  const teacher = await runtime.describe(name, { signal });
  if ((await loadChatFormat(teacher.directory, chatOptionsOf(recipe.model))).fingerprint !== format.fingerprint) {
    throw new InputError(
      `mopd.teacher: ${name} has a different tokenizer from model.base. A teacher scores the very ids that the student ` +
        'sampled, so choose one with the same vocabulary.',
    );
  }
  const reads = `mopd.teacher reads at most ${teacher.contextLength} tokens`;
  const longest = Math.min(info.contextLength, recipe.rollouts.maxPromptTokens + recipe.rollouts.maxTokens);
  if (teacher.contextLength < longest) {
    throw new InputError(
      `${reads}, and an attempt may reach ${longest}. Lower rollouts.maxPromptTokens or rollouts.maxTokens.`,
    );
  }
  const agent = teacher.contextLength < info.contextLength && domains.find(({ agent }) => agent?.pool);
  if (!agent) return teacher;
  throw new InputError(
    `${reads}, and an agent in domains.${agent.name} may reach ${info.contextLength}. ` +
      'Choose a teacher whose context is as long as that of model.base.',
  );
}
