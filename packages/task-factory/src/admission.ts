/** The proof that a task runs: its reference and an idle agent each go through the harness, the tools and the grader. */
import { at, InputError, type Reward } from '@temperkit/core';
import {
  type CodingEnvironment,
  functionEnvironment,
  type OfficeEnvironment,
  officeEnvironment,
  repositoryEnvironment,
  runAgent,
  searchEnvironment,
  type WorldEnvironment,
} from '@temperkit/environments';
import { type AgentScript, call, scriptedAgent, writingAgent } from '@temperkit/environments/testing';
import type { SandboxSettings } from '@temperkit/sandbox';
import { type Manifest, type Move, taskOf } from './manifest.ts';
import { type Rejection, reject } from './rejection.ts';

export interface AdmissionOptions {
  /** Where code runs. By default `virtual`. */
  sandbox?: SandboxSettings;
  signal?: AbortSignal;
}

/** The environment that a manifest names, with the settings that a recipe has by default. */
export function environmentOf(
  { environment }: Pick<Manifest, 'environment'>,
  sandbox?: SandboxSettings,
): WorldEnvironment | CodingEnvironment | OfficeEnvironment {
  if (environment === 'search') return searchEnvironment();
  if (environment === 'office') return officeEnvironment();
  return (environment === 'function' ? functionEnvironment : repositoryEnvironment)({ sandbox });
}

const replaying = (moves: readonly Move[]): AgentScript =>
  function* () {
    for (const move of moves) yield typeof move === 'string' ? move : call(move.name, move.arguments);
    return 'Done.';
  };

async function play(
  manifest: Manifest,
  script: AgentScript,
  { sandbox, signal }: AdmissionOptions,
): Promise<{ reward: Reward; report: string }> {
  const [task, environment] = [taskOf(manifest), environmentOf(manifest, sandbox)];
  const onOutage = (error: Error) => {
    throw error;
  };
  const attempts = [await runAgent({ environment, task, model: scriptedAgent(script), onOutage, signal })];
  if (!('assess' in environment)) {
    const reward = at(await environment.grade(task, attempts, { signal }), 0);
    return { reward, report: 'Its searches must show the source, and its reply must give the answer.' };
  }
  const assessments = await environment.assess(task, attempts, { signal });
  const [assessment] = assessments;
  if (!assessment || 'report' in assessment) return assessment ?? { reward: null, report: '' };
  const missed = assessment.events.filter(({ score }) => score !== 1).map(({ subject }) => `Missed "${subject}"`);
  return { reward: assessment.reward, report: [...missed, ...assessment.harms].join('. ') };
}

/**
 * Returns nothing if the reference scores 1 and an idle agent 0, and otherwise why not.
 *
 * A sandbox that cannot start says nothing about the task, so that is thrown.
 */
export async function admit(manifest: Manifest, options: AdmissionOptions = {}): Promise<Rejection | undefined> {
  const { reference } = manifest;
  // An untouched repository scores 0 untested, which would hide tests that pass without the fix.
  const [solver, idler] =
    'files' in reference
      ? [writingAgent(reference.files), writingAgent({ 'idle-notes.txt': 'Nothing to do.' })]
      : [replaying(reference.moves), replaying([])];
  // A mistake in the options is the caller's, and must not count against the task.
  environmentOf(manifest, options.sandbox);
  try {
    const solved = await play(manifest, solver, options);
    if (solved.reward === null) return reject('ungraded', solved.report);
    if (solved.reward < 1) return reject('reference-fails', `The reference scored ${solved.reward}. ${solved.report}`);
    const idle = await play(manifest, idler, options);
    if (idle.reward === null) return reject('ungraded', idle.report);
    return idle.reward > 0 ? reject('idle-paid', `An idle agent scored ${idle.reward}.`) : undefined;
  } catch (error) {
    if (InputError.is(error)) return reject('invalid', error.message);
    throw error;
  }
}
