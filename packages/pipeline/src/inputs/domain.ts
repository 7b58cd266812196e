import type { BudgetScope } from '@temperkit/budget-control';
import { encodePrompt } from '@temperkit/chat';
import { at, type Reward, type Task } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { type Agent, type AgentContext, loadAgent, needsAgent } from '../agents/agent.ts';
import { rehearse } from '../agents/rehearsal.ts';
import { withWorkspace } from '../agents/workspace.ts';
import { finishedOnly } from '../judge/blend.ts';
import type { DomainJudge } from '../judge/domain-judge.ts';
import { judgeGrading, withJudge } from '../judge/load.ts';
import type { DomainSettings } from '../recipe/schema.ts';
import type { DataReport, Split } from '../summary.ts';
import { guardEnvironment } from '../user-code/guard.ts';
import type { ReadContext } from './conversations.ts';
import { eachRow } from './each-row.ts';
import type { DomainFiles, EvaluationTasks } from './evaluation-tasks.ts';
import { type Grader, loadGrader } from './grader.ts';
import type { Leak, LeftOut } from './left-out.ts';
import type { OutageWatch } from './outages.ts';
import { holdOut, requireRows, startReport, unlessSkipped } from './report.ts';
import type { RangeWatch } from './reward-range.ts';
import { promptDigest, type TaskFile } from './task-files.ts';
import { refuseToolCalls } from './tools.ts';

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
export interface Domain extends Grader, Partial<Record<Split, TaskSet>> {
  name: string;
  settings: DomainSettings;
  /** Absent where an attempt is one plain reply. */
  agent: Agent | undefined;
  /** Absent where the domain has none, or a grader file. `environment` calls it only once it is convened. */
  judge: DomainJudge | undefined;
  budgeted: BudgetScope;
  /** Hears why an attempt was lost. */
  outages: OutageWatch;
  isCorrect(reward: Reward): boolean;
  clusterOf(task: Task): string;
  /** Of each file that was read for it, even one that gave no task. */
  reports: DataReport[];
}

export type DomainSource = DomainFiles & Pick<Domain, 'name' | 'outages' | 'judge'>;

export interface DomainContext extends ReadContext {
  evaluation: EvaluationTasks;
  leftOut: LeftOut;
  evaluatedSplit: Split | 'none';
}

export async function loadDomain(
  given: DomainSource,
  splits: readonly Split[],
  context: DomainContext & RangeWatch & AgentContext,
): Promise<Domain> {
  const { name, settings, source, outages, judge, files } = given;
  const { passReward, sandbox, budgeted } = settings;
  const cluster = settings.cluster ?? source?.cluster;
  const { environment: loaded, grading } = await loadGrader(settings, source, context);
  const own = loaded ? guardEnvironment(loaded, { name, settings, judge }, context) : judge && finishedOnly;
  const checks = own && sandbox && !own.declaredTools ? withWorkspace(own, sandbox) : own;
  const environment = checks && judge ? withJudge(checks, judge, settings) : checks;
  const agent =
    environment && needsAgent(settings, own) ? await loadAgent(name, settings, environment, context) : undefined;
  const domain: Domain = {
    environment,
    grading: { ...grading, budgeted, ...agent?.settings, ...(judge && judgeGrading(judge)) },
    name,
    settings,
    agent,
    judge,
    budgeted,
    outages,
    isCorrect: (reward) => reward !== null && reward >= passReward,
    clusterOf: (task) => (cluster ? JSON.stringify(task.metadata?.[cluster]) : task.id),
    reports: [],
  };
  for (const split of splits) {
    const file = files[split];
    if (!file) continue;
    const set = await usableTasks(domain, split, { ...file, unused: unusedIn(file, given) }, context);
    domain.reports.push(set.report);
    if (set.tasks.length > 0) domain[split] = set;
  }
  return domain;
}

/** Tries an agent's first task, and counts what its harness adds to a prompt. Gives any warnings. */
export async function rehearseDomain(
  domain: Domain,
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
  { environment }: Domain,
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

async function usableTasks(domain: Domain, split: Split, file: TaskFile, context: DomainContext): Promise<TaskSet> {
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
      environment?.check?.(task);
      return encodePrompt(format, task.messages, { tools: environment?.declaredTools?.(task) }).tokens;
    });
    if (!prompt) return;
    if (prompt.length > limit.tokens) return void report.overLong.push(line);
    tasks.push(task);
    // Only a user's own reward, an environment or a judge can read the other columns.
    digests.push(digest([id, prompt, answer, (settings.reward ?? settings.environment ?? settings.judge) && metadata]));
    report.rows++;
    report.tokens += prompt.length;
  });
  // RL can do without validation, and does so sooner than choose checkpoints on the test.
  const isDispensable = split === 'validation' && report.heldOut > 0 && context.evaluatedSplit !== split;
  if (!isDispensable) requireRows(report, limit.name);
  const promptTokens = Math.round(report.tokens / report.rows);
  return { split, tasks, digest: digest(digests), promptTokens, leaked: new Set(leaks.map(({ id }) => id)), report };
}
