import { at } from '@temperkit/core';
import { type OfficeScenario, officeTasks, repositoryTasks } from '@temperkit/environments';
import { officeReference } from './office-reference.ts';
import type { Writer } from './writer.ts';

/** The generator takes its projects in turn, so a task of each needs this many. */
const PROJECTS = 4;

/** Code and office tasks without a model: the environments' own generated ones, each given a reference. */
export function templateWriter(): Writer {
  return {
    id: 'templates',
    kinds: ['code', 'office'],
    async write({ kind, seed }) {
      if (kind === 'office') {
        const { messages, metadata } = at(officeTasks({ count: 1, seed }), 0);
        const scenario = metadata?.scenario as OfficeScenario;
        const reference = { moves: officeReference(scenario) };
        return { environment: 'office', prompt: at(messages, 0).content, scenario, reference };
      }
      const index = seed % PROJECTS;
      const { messages, metadata = {} } = at(repositoryTasks({ count: index + 1, seed }), index);
      const { fix, ...columns } = metadata;
      return { environment: 'repository', prompt: at(messages, 0).content, ...columns, reference: { files: fix } };
    },
  };
}
