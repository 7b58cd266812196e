import { loadChatFormat, readEfforts } from '@temperkit/chat';
import { type Effort, InputError, type ModelInfo } from '@temperkit/core';
import type { StageSettings } from '@temperkit/trainer';
import type { RecipeDomain } from '../../domains/domain.ts';
import { TAUGHT_EFFORTS } from '../../results/checkpoints.ts';
import { chatOptionsOf } from '../../settings/template.ts';
import type { Inputs } from '../shared/stage.ts';
import type { MopdSettings } from './schema.ts';

/** A teacher that the recipe names. */
export interface GivenTeacher {
  key: string;
  base: string;
  fingerprint: string;
  /** Absent for `mopd.teacher`, which teaches every domain. */
  domain?: RecipeDomain;
  /** Those that it follows when asked. */
  efforts: Effort[];
}

export async function givenTeachers(inputs: Inputs, { teacher, teachers = {} }: MopdSettings): Promise<GivenTeacher[]> {
  const named = teacher
    ? [{ key: 'mopd.teacher', base: teacher, domain: undefined }]
    : inputs.domains.flatMap((domain) => {
        const base = Object.hasOwn(teachers, domain.name) && teachers[domain.name];
        return base ? { key: `mopd.teachers.${domain.name}`, base, domain } : [];
      });
  return Promise.all(
    named.map(async (each) => {
      const { fingerprint, directory } = await describeTeacher(inputs, each.key, each.base);
      return { ...each, fingerprint, efforts: each.domain ? await readEfforts(directory) : [] };
    }),
  );
}

/** A teacher must read whatever the student writes. */
async function describeTeacher(
  { recipe, runtime, info, format, domains, signal }: Inputs,
  key: string,
  name: string,
): Promise<ModelInfo> {
  const teacher = await runtime.describe(name, { signal });
  if ((await loadChatFormat(teacher.directory, chatOptionsOf(recipe.model))).fingerprint !== format.fingerprint) {
    throw new InputError(
      `${key}: ${name} has a different tokenizer from model.base. A teacher scores the very ids that the student ` +
        'sampled, so choose one with the same vocabulary.',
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
  if (!agent) return teacher;
  throw new InputError(
    `${reads}, and an agent in domains.${agent.name} may reach ${info.contextLength}. ` +
      'Choose a teacher whose context is as long as that of model.base.',
  );
}

export function teacherSettings(given: readonly GivenTeacher[]): StageSettings {
  const efforts = [...new Set(given.flatMap(({ efforts }) => efforts))];
  return {
    ...Object.fromEntries(given.map(({ key, fingerprint }) => [key, { content: fingerprint }])),
    [TAUGHT_EFFORTS]: efforts.length > 0 ? efforts : undefined,
  };
}
