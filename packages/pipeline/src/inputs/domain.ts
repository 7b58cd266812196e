import type { BudgetScope } from '@temperkit/budget-control';
import { encodePrompt } from '@temperkit/chat';
import { at, type Reward, type Task } from '@temperkit/core';
import { type Agent, type AgentContext, loadAgent, needsAgent } from '../agents/agent.ts';
import type { EnvironmentSource } from '../agents/environment.ts';
import { rehearse } from '../agents/rehearsal.ts';
import { withWorkspace } from '../agents/workspace.ts';
import { digest } from '../digest.ts';
import { finishedOnly } from '../judge/blend.ts';
import type { DomainJudge } from '../judge/domain-judge.ts';
import { judgeGrading, withJudge } from '../judge/load.ts';
import type { DomainSettings } from '../recipe/schema.ts';
import type { DataReport, Split } from '../summary.ts';
import type { ReadContext } from './conversations.ts';
import { type Grader, loadGrader } from './grader.ts';
import type { OutageWatch } from './outages.ts';
import { requireRows, unlessSkipped } from './report.ts';
import type { RangeWatch } from './reward-range.ts';
import type { TaskFile, TaskFiles } from './task-files.ts';
import { refuseToolCalls } from './tools.ts';

/** The usable tasks of one file. */
export interface TaskSet {
  split: Split;
  tasks: Task[];
  /** Of what the model and the grader see, so the file may be moved or saved in another format. */
  digest: string;
  /** The mean length of a prompt. For an agent it includes an estimate of what the harness adds. */
  promptTokens: number;
  isGenerated: boolean;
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
}

/** What is read of a domain before the SFT rows are, which must stay clear of its held-out tasks. */
export interface DomainSource extends Pick<Domain, 'name' | 'settings' | 'outages' | 'judge'> {
  source: EnvironmentSource | undefined;
  files: TaskFiles;
}

export async function loadDomain(
  { name, settings, source, outages, judge, files }: DomainSource,
  splits: readonly Split[],
  context: ReadContext & RangeWatch & AgentContext,
): Promise<Domain> {
  const { passReward, sandbox, budgeted } = settings;
  const cluster = settings.cluster ?? source?.cluster;
  const { environment: own = judge && finishedOnly, grading } = await loadGrader(settings, source, context);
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
  };
  for (const split of splits) {
    const file = files[split];
    if (file) domain[split] = usableTasks(domain, split, file, context);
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

function usableTasks(
  { name, settings, environment, agent }: Domain,
  split: Split,
  { file, tasks: all, skipped }: TaskFile,
  { format, limit }: ReadContext,
): TaskSet {
  const report: DataReport = {
    key: `domains.${name}.${split}`,
    file,
    rows: 0,
    tokens: 0,
    limit: limit.tokens,
    overLong: [],
    skipped,
  };
  const tasks: Task[] = [];
  const digests: string[] = [];
  for (const task of all) {
    const { id, line, answer, metadata = {} } = task;
    const prompt = unlessSkipped(report, line, () => {
      if (!agent) refuseToolCalls(task.messages);
      environment?.check?.(task);
      return encodePrompt(format, task.messages, { tools: environment?.declaredTools?.(task) }).tokens;
    });
    if (!prompt) continue;
    if (prompt.length > limit.tokens) {
      report.overLong.push(line);
      continue;
    }
    tasks.push(task);
    // Only a user's own reward, an environment or a judge can read the other columns.
    digests.push(digest([id, prompt, answer, (settings.reward ?? settings.environment ?? settings.judge) && metadata]));
    report.rows++;
    report.tokens += prompt.length;
  }
  requireRows(report, limit.name);
  const promptTokens = Math.round(report.tokens / report.rows);
  return { split, tasks, digest: digest(digests), promptTokens, isGenerated: !!settings.generate?.[split], report };
}
