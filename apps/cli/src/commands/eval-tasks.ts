import { InputError } from '@temperkit/core';
import { parseColumnMap } from '@temperkit/data';
import type { EvaluateOptions, Recipe } from '@temperkit/pipeline';

type Grader = Pick<Recipe['domains'][string], 'verifier' | 'pattern' | 'reward'>;

export interface TaskOptions extends Grader {
  data?: string;
  split?: 'test' | 'validation';
  map?: string;
  cluster?: string;
}

/** The tasks of `--data`, or else those of the run. A file is read and graded as the run's only domain is. */
export function tasksOf(options: TaskOptions, recipe?: Recipe): Pick<EvaluateOptions, 'domains' | 'split'> {
  const { data, map, verifier, pattern, reward, cluster } = options;
  if (data === undefined) {
    if (!recipe) throw new InputError('Name tasks with --data or --recipe. Only a run folder has tasks of its own.');
    const [stray] = Object.entries({ map, verifier, pattern, reward, cluster }).find(([, value]) => value) ?? [];
    if (stray) throw new InputError(`--${stray} describes the file of --data. Pass that too, or leave both out.`);
    return {
      domains: recipe.domains,
      split: options.split ?? (recipe.eval.split === 'validation' ? 'validation' : 'test'),
    };
  }

  const { split = 'test' } = options;
  const domains = Object.values(recipe?.domains ?? {});
  const namesGrader = Boolean(verifier ?? pattern ?? reward);
  if (domains.length > 1 && !namesGrader) {
    throw new InputError('The run has several domains, so say how to grade --data, with --verifier or --reward.');
  }
  const sole = domains.length === 1 ? domains[0] : undefined;
  const { environment, options: settings, judge, sandbox, harness, budgeted } = sole ?? {};
  const grader =
    (environment ?? judge) && !namesGrader
      ? {
          environment,
          options: settings,
          judge,
          verifier: sole?.verifier,
          pattern: sole?.pattern,
          reward: sole?.reward,
        }
      : graderOf(namesGrader ? options : (sole ?? {}));
  const columns = map === undefined ? sole?.map : parseColumnMap(map);
  return { split, domains: { tasks: { [split]: data, ...grader, sandbox, harness, map: columns, budgeted, cluster } } };
}

function graderOf({ verifier, pattern, reward }: Grader): Grader {
  return { verifier: verifier ?? (reward ? undefined : pattern ? 'regex' : 'number'), pattern, reward };
}
