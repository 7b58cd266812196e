import { openWorkshop } from '@temperkit/pipeline';
import type { Command } from 'commander';
import { type ClusterFlags, clusterOf, withClusterOptions } from '../cluster.ts';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { untilInterrupted } from '../interrupts.ts';
import { count, positive } from '../options.ts';
import { type RecipeFlags, recipeOf, withRecipeOptions } from '../recipes/flags.ts';

interface Options extends RecipeFlags, ClusterFlags {
  groups: number;
  lease: number;
}

const HELP = `
Samples and grades attempts, and trains experts, for a run on another machine, until Ctrl-C. Give it the same recipe
as the run. It prints nothing on standard output.`;

export function workerCommand(program: Command): void {
  const command = withClusterOptions(withRecipeOptions(program.command('worker')), { isRequired: true })
    .summary("sample, grade and train experts for a run on another machine; give it the run's recipe")
    .description(unwrapped(HELP))
    .option('--groups <n>', 'groups to work on at once', count, 4)
    .option('--lease <seconds>', "how long after this worker's death its jobs begin again", positive, 30);

  command.action((name: string, options: Options) =>
    withContext(command, async ({ signal, progress, startRuntime }) => {
      const { recipe } = await Promise.race([recipeOf(name, options), untilInterrupted(signal)]);
      const { serveJobs } = await import('@temperkit/cluster');
      const { hash, handlers, close } = await openWorkshop({
        recipe,
        runtime: await startRuntime(recipe.runtime),
        signal,
      });
      await serveJobs({
        ...clusterOf(options, progress),
        hash,
        jobs: {
          rollout: { handle: handlers.rollout, concurrency: options.groups },
          expert: { handle: handlers.expert, concurrency: 1 },
        },
        leaseMs: Math.ceil(500 * options.lease) * 2,
        signal,
        onReady: () => progress.say(`Working for project ${hash}. Press Ctrl-C to stop.`),
      }).finally(close);
      signal.throwIfAborted();
    }),
  );
}
