import { type ChatModel, type Environment, type Sandbox, type Task, TemperkitError, type World } from '@temperkit/core';
import { createHarness, type Harness, type HarnessOptions } from '@temperkit/harness';
import type { Freezer } from './freezer.ts';

export interface AgentOptions extends Omit<HarnessOptions, 'sandbox'> {
  environment: Environment;
  task: Task;
  /** Whether the world's sandbox is paused while the model thinks. Default true. */
  pauseSandbox?: boolean;
  /** Can stop the commands of the harness's tools, and their deadline, in the middle of a call. */
  freezer?: Freezer;
  /** Told why an attempt ended with the stop reason `error`. */
  onOutage?: (error: Error) => void;
}

/** Most of an attempt is spent waiting for the model, and a paused sandbox costs no CPU. */
function pausing(sandbox: Sandbox | undefined, model: ChatModel): ChatModel {
  return {
    async complete(request) {
      await sandbox?.pause();
      const response = await model.complete(request).finally(() => sandbox?.resume());
      if (response.finishReason !== 'aborted' || request.signal?.aborted) return response;
      // The same request would be sent again for ever.
      throw new TemperkitError('The model gave up its turn as "aborted" without being asked to. Is it closed?');
    },
  };
}

/** The harness for one attempt in `world`. Under `declaredTools` it adds nothing to the task, and takes one step. */
export function harnessFor(options: AgentOptions, world?: World): Harness {
  const { environment, task, pauseSandbox = true, freezer, onOutage: _, ...rest } = options;
  const model = pausing(pauseSandbox ? world?.sandbox : undefined, options.model);
  if (environment.declaredTools) {
    const run = () => Promise.reject(new TemperkitError('A declared tool is never run.'));
    const tools = environment.declaredTools(task).map((spec) => ({ spec, run }));
    return createHarness({ model, tools, config: { prompt: 'none' }, limits: rest.limits, sampling: rest.sampling });
  }
  return createHarness({
    ...rest,
    model,
    sandbox: world?.sandbox && (freezer?.guard(world.sandbox) ?? world.sandbox),
    tools: [...(rest.tools ?? []), ...(environment.tools?.(task) ?? []), ...(world?.tools ?? [])],
  });
}
