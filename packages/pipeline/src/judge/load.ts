import { type Environment, InputError, type Runtime } from '@temperkit/core';
import { membersOf } from '@temperkit/environments';
import { findChatModel } from '../chat-models/open.ts';
import { builtInNamed } from '../settings/agent-conflicts.ts';
import type { DomainSettings } from '../settings/common.ts';
import { managedJudge, usesRubric } from '../settings/judge.ts';
import { isLent } from '../settings/judge-conflicts.ts';
import { blended } from './blend.ts';
import { DomainJudge } from './domain-judge.ts';
import type { JudgingContext } from './judging.ts';
import { Lender } from './lending.ts';
import { readPairs } from './pairs.ts';

const DEFAULT_SHARE = 0.5;

/** Checks the domain's judge, if the run is to set one up. It calls no model. */
export async function loadJudge(
  name: string,
  domain: DomainSettings,
  runtime: Runtime,
  signal: AbortSignal | undefined,
): Promise<DomainJudge | undefined> {
  const settings = managedJudge(domain);
  if (!settings) return undefined;
  const context = { key: `domains.${name}.judge`, runtime: () => runtime, signal };
  const labeled = settings.calibration ? await readPairs(settings.calibration, { signal }) : undefined;
  const [unread] = labeled?.skipped ?? [];
  if (unread) throw new InputError(`${settings.calibration} line ${unread.line}: ${unread.reason}`);
  const found = settings.coldStart ? undefined : await findChatModel(settings, context);
  return new DomainJudge(settings, found, new Lender(!builtInNamed(domain.environment)), labeled?.pairs);
}

export function inspects(domain: DomainSettings): boolean {
  const { judge, sandbox, environment } = domain;
  if (isLent(domain) || !usesRubric(judge?.protocol)) return false;
  return judge?.inspect ?? Boolean(sandbox ?? builtInNamed(environment)?.usesSandbox);
}

/** The environment that asks the judge in the context of `grade`, or that has that judge on top. */
export function withJudge(environment: Environment, judge: DomainJudge, domain: DomainSettings): Environment {
  const { criterion, share = DEFAULT_SHARE } = judge.settings;
  const weighing =
    (domain.environment ?? domain.verifier ?? domain.reward)
      ? { share, passReward: domain.passReward }
      : { share: 1, passReward: 1 };
  const blend = { ...weighing, criterion, inspect: inspects(domain) };
  return {
    ...membersOf(environment),
    async grade(task, attempts, { judging, signal }: JudgingContext = {}) {
      if (!judging) throw new Error('a judged domain was graded without judged() or checksOnly()');
      return isLent(domain)
        ? judge.lender.grade(environment, task, attempts, judging, signal)
        : blended(environment, judging.decide, blend)(task, attempts, { signal });
    },
  };
}

/**
 * By key of the domain, what a resume must not change. The rest is free: caps and prices, and all that mends a judge
 * which cannot be reached or read, such as its address, its timeout and its token limits.
 */
export function judgeGrading({ settings, found }: DomainJudge): Record<string, unknown> {
  const { coldStart, url, name, criterion, share, inspect, sigma, baselineSamples } = settings;
  const { protocol, rubric, bracket, maxCriteria, temperature } = settings;
  const fixed = {
    criterion,
    share,
    inspect,
    sigma,
    baselineSamples,
    protocol,
    bracket,
    maxCriteria,
    temperature,
    ...(rubric && { rubric }),
  };
  return {
    judge: coldStart ? 'cold-start' : url ? name : { content: found?.identity },
    ...Object.fromEntries(Object.entries(fixed).map(([key, value]) => [`judge.${key}`, value])),
  };
}
