import { encodePrompt } from '@temperkit/chat';
import { at, type Environment, hasImages, InputError, mediaKey, type Reward, type Task } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { guardEnvironment, withWorkspace } from '@temperkit/environments';
import { hasAgent } from '@temperkit/rollouts';
import type { ReadContext } from '../data/conversations.ts';
import { eachRow } from '../data/each-row.ts';
import type { DomainFiles, EvaluationTasks } from '../data/evaluation-tasks.ts';
import type { Leak, LeftOut } from '../data/left-out.ts';
import { holdOut, requireRows, startReport, unlessSkipped } from '../data/report.ts';
import { promptDigest, type TaskFile } from '../data/task-files.ts';
import { refuseToolCalls } from '../data/tools.ts';
import { finishedOnly } from '../judge/blend.ts';
import type { JudgedDomain } from '../judge/domain-judge.ts';
import { judgeGrading, withJudge } from '../judge/load.ts';
import type { DataReport } from '../results/summary.ts';
import { builtInNamed } from '../settings/agent-conflicts.ts';
import type { DomainSettings, Split } from '../settings/common.ts';
import { type AgentContext, loadAgent, type RecipeAgent } from './agent.ts';
import type { EnvironmentSource } from './environment.ts';
import { loadGrader } from './grader.ts';
import { rehearse } from './rehearsal.ts';
import type { RangeWatch } from './reward-range.ts';

/** The usable tasks of one file. */
export interface TaskSet {
  split: Split;
  tasks: Task[];
  /** Of what the model and the grader see, so the file may be moved or saved in another format. */
  digest: string;
  /** The mean length of a prompt. For an agent it includes an estimate of what the harness adds. */
  promptTokens: number;
  /** The ids of its file's tasks that an evaluation holds too. Only a stage that had begun with one still has it. */
  leaked: ReadonlySet<string>;
  report: DataReport;
}

/** It has the splits that the run reads, and no others. */
export interface RecipeDomain extends JudgedDomain, Partial<Record<Split, TaskSet>> {
  settings: DomainSettings;
  agent: RecipeAgent | undefined;
  isCorrect(reward: Reward): boolean;
  clusterOf(task: Task): string;
  /** Of each file that was read for it, even one that gave no task. */
  reports: DataReport[];
}

export interface DomainSource extends DomainFiles, Pick<RecipeDomain, 'name' | 'outages' | 'judge'> {
  source: EnvironmentSource | undefined;
}

/** A built-in environment has time limits of its own, and how long it grades is up to the attempts. */
const OWN_CODE_TIMEOUT_MS = 300_000;

function guarded(
  environment: Environment,
  { name, settings, judge }: DomainSource,
  context: RangeWatch & AgentContext,
) {
  const { reward, environment: named } = settings;
  if (!reward && !named) return environment;
  const isOwnCode = Boolean(reward ?? settings.judge?.grader ?? !builtInNamed(named));
  return guardEnvironment(environment, {
    name: `domains.${name}`,
    key: `domains.${name}.timeoutMs`,
    timeoutMs: settings.timeoutMs ?? (isOwnCode ? OWN_CODE_TIMEOUT_MS : Number.POSITIVE_INFINITY),
    signal: context.signal,
    warn: context.warn,
    isDeciding: (signal) => judge?.lender.isDeciding(signal) ?? false,
  });
}

export interface DomainContext extends ReadContext {
  evaluation: EvaluationTasks;
  leftOut: LeftOut;
  evaluatedSplit: Split | 'none';
  /** The column that scores are broken down by. */
  by?: string;
}

export async function loadDomain(
  given: DomainSource,
  splits: readonly Split[],
  context: DomainContext & RangeWatch & AgentContext,
): Promise<RecipeDomain> {
  const { name, settings, source, outages, judge, files } = given;
  const { passReward, sandbox, budgeted } = settings;
  const cluster = settings.cluster ?? source?.cluster;
  const { environment: loaded, grading } = await loadGrader(settings, source, context);
  const own = loaded ? guarded(loaded, given, context) : judge && finishedOnly;
  const checks = own && sandbox && !own.declaredTools ? withWorkspace(own, sandbox) : own;
  const environment = checks && judge ? withJudge(checks, judge, settings) : checks;
  const agent =
    environment && (settings.harness ?? sandbox ?? (own && hasAgent(own)))
      ? await loadAgent(name, settings, environment, context)
      : undefined;
  const domain: RecipeDomain = {
    environment,
    grading: { ...grading, budgeted, ...agent?.settings, ...(judge && judgeGrading(judge)) },
    name,
    settings,
    agent,
    judge,
    budgeted,
    outages,
    grader:
      settings.reward ??
      settings.judge?.grader ??
      settings.environment ??
      (settings.verifier ? `the ${settings.verifier} verifier` : 'the judge'),
    isGradedLocally: judge !== undefined,
    isCorrect: (reward) => reward !== null && reward >= passReward,
    clusterOf: (task) => (cluster ? JSON.stringify(task.metadata?.[cluster]) : task.id),
    reports: [],
  };
  for (const split of splits) {
    const file = files[split];
    if (!file) continue;
    const set = await usableTasks(
      domain,
      split,
      { ...file, unused: unusedIn(file, given).filter((name) => name !== context.by) },
      context,
    );
    domain.reports.push(set.report);
    if (set.tasks.length > 0) domain[split] = set;
  }
  return domain;
}

/** Tries an agent's first task, and counts what its harness adds to a prompt. Returns any warnings. */
export async function rehearseDomain(
  domain: RecipeDomain,
  splits: readonly Split[],
  context: ReadContext & AgentContext,
): Promise<string[]> {
  const sets = splits.flatMap((split) => domain[split] ?? []);
  if (!domain.agent?.pool || sets.length === 0) return [];
  const task = at(at(sets, 0).tasks, 0);
  const { promptTokens, warnings } = await rehearse(domain.name, domain.agent, task, context);
  const added = promptTokens - encodePrompt(context.format, task.messages).tokens.length;
  for (const set of sets) set.promptTokens += added;
  return warnings;
}

/** The columns and message keys of a file that the domain does not read either. */
function unusedIn({ tasks, unused = [] }: TaskFile, { settings, source, judge }: DomainSource): string[] {
  const cluster = settings.cluster ?? source?.cluster;
  // What a reward file or an environment does with a task's columns cannot be seen from here.
  const isRead = (name: string): boolean =>
    (settings.reward ?? settings.environment)
      ? tasks.some(({ metadata = {} }) => name in metadata)
      : name === cluster || (name === 'criterion' && judge !== undefined);
  return unused.filter((name) => !isRead(name));
}

async function findLeaks(
  { environment }: RecipeDomain,
  split: Split,
  { file, tasks }: TaskFile,
  context: DomainContext,
): Promise<Leak[]> {
  const { has, hasTest } = context.evaluation;
  const isEvaluated = split === 'train' ? has : hasTest;
  const lastTurnOnly = environment?.declaredTools !== undefined;
  const copies = new Map<string, number>();
  const keyOf = ({ messages }: Task): string => promptDigest(messages);
  const isAlone = (task: Task): boolean => {
    if (copies.size === 0) for (const key of tasks.map(keyOf)) copies.set(key, (copies.get(key) ?? 0) + 1);
    return copies.get(keyOf(task)) === 1;
  };
  const leaks: Leak[] = [];
  await eachRow(tasks, { activity: 'checking', file }, context, (task) => {
    if (isEvaluated(task, { lastTurnOnly, isAlone: () => isAlone(task) }))
      leaks.push({ id: task.id, isHoldOut: false });
  });
  return leaks;
}

/** A judge reads only text, so with no reference it would reward whatever sounds likely. */
function refuseUnseenImages({ messages, answer }: Task): void {
  if (answer || !hasImages(messages)) return;
  throw new InputError('it has an image, which the judge is not shown, and no answer for the judge to go by. Add one.');
}

async function usableTasks(
  domain: RecipeDomain,
  split: Split,
  file: TaskFile,
  context: DomainContext,
): Promise<TaskSet> {
  const { name, settings, environment, agent } = domain;
  const { format, limit } = context;
  const report = startReport(`domains.${name}.${split}`, file, limit);
  const leaks = split === 'test' ? [] : await findLeaks(domain, split, file, context);
  const leftOut = split === 'test' ? new Set() : context.leftOut.choose(report.key, leaks);
  const tasks: Task[] = [];
  const digests: string[] = [];
  await eachRow(file.tasks, { activity: 'tokenizing', file: file.file }, context, (task) => {
    const { id, line, answer, metadata = {} } = task;
    if (leftOut.has(id)) return holdOut(report, line);
    const prompt = unlessSkipped(report, line, () => {
      if (!agent) refuseToolCalls(task.messages);
      if (settings.judge) refuseUnseenImages(task);
      environment?.check?.(task);
      return encodePrompt(format, task.messages, { tools: environment?.declaredTools?.(task) });
    });
    if (!prompt) return;
    if (prompt.tokens.length > limit.tokens) return void report.overLong.push(line);
    tasks.push(task);
    // Only a user's own reward, an environment or a judge can read the other columns.
    const columns = (settings.reward ?? settings.environment ?? settings.judge) && metadata;
    digests.push(digest([id, prompt.tokens, answer, columns, ...mediaKey(prompt)]));
    report.rows++;
    report.tokens += prompt.tokens.length;
  });
  // RL can do without validation, and does so sooner than choose checkpoints on the test.
  const isDispensable = split === 'validation' && report.heldOut > 0 && context.evaluatedSplit !== split;
  if (!isDispensable) requireRows(report, limit.name);
  const promptTokens = Math.round(report.tokens / report.rows);
  return { split, tasks, digest: digest(digests), promptTokens, leaked: new Set(leaks.map(({ id }) => id)), report };
}
