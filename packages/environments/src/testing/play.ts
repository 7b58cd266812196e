import { at, type Environment, type Reward, type Task, type Trajectory } from '@temperkit/core';
import { runAgent } from '../episode/episode.ts';
import type { AgentOptions } from '../episode/harness-for.ts';
import { type AgentScript, scriptedAgent } from './scripted-agent.ts';

/** Runs a script as one attempt, and grades it. A string is an agent that only ever says that. */
export async function play(
  environment: Environment,
  task: Task,
  script: AgentScript | string,
  options: Omit<AgentOptions, 'environment' | 'task' | 'model'> = {},
): Promise<{ reward: Reward; trajectory: Trajectory }> {
  function* repeat(reply: string) {
    for (;;) yield reply;
  }
  const model = scriptedAgent(typeof script === 'string' ? () => repeat(script) : script);
  const trajectory = await runAgent({ ...options, environment, task, model });
  return { reward: at(await environment.grade(task, [trajectory]), 0), trajectory };
}
