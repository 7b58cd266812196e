import { type ChatFormat, encodePrompt, loadChatFormat, readEfforts } from '@temperkit/chat';
import { hasImages, InputError } from '@temperkit/core';
import type { StageSettings } from '@temperkit/trainer';
import { TAUGHT_EFFORTS } from '../../results/checkpoints.ts';
import { chatOptionsOf } from '../../settings/template.ts';
import type { GivenTeacher, Inputs } from '../shared/stage.ts';
import { type MopdSettings, teachersNamedIn } from './schema.ts';

export function loadTeachers(
  mopd: MopdSettings | undefined,
  { runtime, signal }: Pick<Inputs, 'runtime' | 'signal'>,
): Promise<GivenTeacher[]> {
  return Promise.all(
    teachersNamedIn(mopd).map(async (named) => {
      const info = await runtime.describe(named.base, { signal });
      return { ...named, info, efforts: named.domain === undefined ? [] : await readEfforts(info.directory) };
    }),
  );
}

/** How a format declares a tool. */
const declarationOf = (format: ChatFormat): string =>
  encodePrompt(
    format,
    [
      { role: 'system', content: '?' },
      { role: 'user', content: '?' },
    ],
    {
      tools: [
        { type: 'function', function: { name: 'f', description: '?', parameters: { type: 'object', properties: {} } } },
      ],
    },
  ).tokens.join();

/** A teacher must read whatever the student writes. */
export async function requireReadable(
  { recipe, info, format, domains }: Inputs,
  { key, base, domain, info: teacher }: GivenTeacher,
): Promise<void> {
  const own = await loadChatFormat(teacher.directory, chatOptionsOf(recipe.model));
  if (own.fingerprint !== format.fingerprint) {
    throw new InputError(
      `${key}: ${base} has a different tokenizer from model.base. A teacher scores the very ids that the student ` +
        'sampled, so choose one with the same vocabulary.',
    );
  }
  const sets = domains
    .filter(({ name }) => domain === undefined || name === domain)
    .flatMap(({ train }) => train ?? []);
  if (!teacher.readsImages && sets.some(({ tasks }) => tasks.some(({ messages }) => hasImages(messages)))) {
    throw new InputError(
      `${key}: ${base} reads only text here, and the student's tasks have images. Choose one that reads them.`,
    );
  }
  const hasTools = domains.some(({ name, agent }) => name === domain && agent);
  if (hasTools && declarationOf(own) !== declarationOf(format)) {
    throw new InputError(
      `${key}: ${base} was trained with tools declared in another way than the student's, whose prompts it would read. ` +
        'Set model.toolDeclaration, model.toolCalls or model.template to match.',
    );
  }
  const reads = `${key} reads at most ${teacher.contextLength} tokens`;
  const longest = Math.min(info.contextLength, recipe.rollouts.maxPromptTokens + recipe.rollouts.maxTokens);
  if (teacher.contextLength < longest) {
    throw new InputError(
      `${reads}, and an attempt may reach ${longest}. Lower rollouts.maxPromptTokens or rollouts.maxTokens.`,
    );
  }
  const agent = teacher.contextLength < info.contextLength && domains.find(({ agent }) => agent?.pool);
  if (!agent) return;
  throw new InputError(
    `${reads}, and an agent in domains.${agent.name} may reach ${info.contextLength}. ` +
      'Choose a teacher whose context is as long as that of model.base.',
  );
}

export function teacherSettings(given: readonly GivenTeacher[]): StageSettings {
  const efforts = [...new Set(given.flatMap(({ efforts }) => efforts))];
  return {
    ...Object.fromEntries(given.map(({ key, info }) => [key, { content: info.fingerprint }])),
    'mopd.quantize': given[0]?.quantize,
    [TAUGHT_EFFORTS]: efforts.length > 0 ? efforts : undefined,
  };
}
