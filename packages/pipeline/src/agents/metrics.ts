import { mean, sum } from '@temperkit/core';
import type { StepMetrics } from '../events.ts';
import type { GradedGroup } from '../rollouts/rounds.ts';

/** What a step's agents did, and the share of all attempts that met an outage. Plain replies add nothing. */
export function agentMetrics(groups: readonly GradedGroup[]): StepMetrics {
  const lost = sum(groups.map(({ outages }) => outages.length));
  const outageShare = lost / (lost + sum(groups.map(({ attempts }) => attempts.length)));
  const agents = groups.filter(({ domain }) => domain.agent);
  if (agents.length === 0) return lost > 0 ? { outageShare } : {};
  const conversations = agents.flatMap(({ task, attempts }) => {
    const given = task.messages.filter(({ role }) => role === 'assistant').length;
    return attempts.map(({ trajectory }) =>
      trajectory.messages.filter((turn) => turn.role === 'assistant').slice(given),
    );
  });
  return {
    turns: mean(conversations.map((turns) => turns.length)),
    toolCalls: mean(conversations.map((turns) => turns.flatMap((turn) => turn.tool_calls ?? []).length)),
    outageShare,
  };
}

/** What a group's line in the log says beside its attempts. */
export const circumstancesOf = ({ index, harness, outages }: Pick<GradedGroup, 'index' | 'harness' | 'outages'>) => ({
  index,
  ...(harness && { harness }),
  ...(outages.length > 0 && { outages }),
});
