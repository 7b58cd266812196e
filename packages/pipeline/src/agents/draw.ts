import { createRandom, deriveSeed } from '@temperkit/core';
import type { HarnessConfig } from '@temperkit/harness';
import type { Agent } from './agent.ts';

/** A combination of our own modules, or the name of a command in `harness.external`. */
export type Harness = HarnessConfig | { external: string };

/** A group's harness in training. It depends on the key alone. */
export function drawHarness(agent: Agent | undefined, seed: number, key: string | number): Harness | undefined {
  const commands = Object.entries(agent?.external ?? {});
  const evenShare = 1 / (commands.length + (agent?.pool?.training.length ?? 0));
  let rest = createRandom(deriveSeed(seed, 'external', key))();
  for (const [external, { share = evenShare }] of commands) {
    rest -= share;
    if (rest < 0) return { external };
  }
  return agent?.pool?.draw(seed, key);
}
