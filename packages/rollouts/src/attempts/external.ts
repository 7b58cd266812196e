/** An attempt by an unmodified agent: a command in the world's sandbox, whose model is a recording gateway. */

import { randomBytes } from 'node:crypto';
import { hasImages, InputError, shellWord, type World } from '@temperkit/core';
import { promptOf } from '@temperkit/environments';
import { execRelayed, RELAYED_ORIGIN, startGateway } from '@temperkit/gateway';
import { type Attempt, type AttemptOptions, lostAttempt } from './attempt.ts';
import type { Agent } from './domain.ts';

const DEFAULT_TIMEOUT_MS = 600_000;

/** Nothing pauses it, since its state is another program's. Only `signal` ends it early, and that rejects. */
export async function runExternal(
  { environment, external, equipment }: Agent,
  name: string,
  { sampler, format, sampling, task, effort, seed }: AttemptOptions,
  signal: AbortSignal | undefined,
): Promise<Attempt> {
  const { agents, contextLength } = external as NonNullable<Agent['external']>;
  const settings = agents[name];
  if (hasImages(task.messages)) {
    throw new InputError(`harness.external.${name} is given its task as text, and this one has an image.`);
  }
  const gateway = await startGateway({ sampler, format, contextLength, apiKey: randomBytes(24).toString('hex') });
  let world: World | undefined;
  try {
    world = await environment.open?.(task, { signal });
    if (!settings || !world?.sandbox || world.followUp) {
      throw new InputError(
        `harness.external.${name} needs an environment whose work is all in a sandbox, with no follow-up.`,
      );
    }
    const { command, mounts, timeoutMs = DEFAULT_TIMEOUT_MS } = settings;
    const { turns: maxTurns, turnTokens: maxTokens = sampling.maxTokens } = equipment.limits ?? {};
    const attempt = gateway.record({
      seed,
      temperature: sampling.temperature,
      effort: effort ?? undefined,
      maxTokens,
      maxTurns,
    });
    const url = new URL(attempt.url);
    const script = `export TEMPERKIT_URL=${shellWord(RELAYED_ORIGIN + url.pathname)} TEMPERKIT_KEY=${shellWord(attempt.apiKey)}\n${command}`;
    const stdin = promptOf({ environment, task })
      .map(({ content }) => content)
      .join('\n\n');
    const { exitCode, timedOut, stderr } = await execRelayed(world.sandbox, url, script, {
      stdin,
      timeoutMs,
      signal,
      mounts,
    });

    const trajectory = attempt.finish();
    if (!trajectory?.spans.length) {
      const end = timedOut ? 'ran out of time' : `ended with ${exitCode}`;
      return {
        outage: `harness.external.${name} ${end} before the model had answered it: ${stderr.slice(-500).trim()}`,
      };
    }
    // What the policy said may be what made the agent fail, so the attempt counts as unfinished, and is still graded.
    const stopReason = exitCode !== 0 && trajectory.stopReason === 'stop' ? 'turns' : trajectory.stopReason;
    return { ...trajectory, stopReason, world: await world.snapshot() };
  } catch (error) {
    return lostAttempt(error);
  } finally {
    await Promise.all([gateway.close(), world?.close()]);
  }
}
