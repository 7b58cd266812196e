/** What a run has committed to its folder, read as an outsider would. */

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RecorderState } from '@temperkit/chat';
import { sum, type Trajectory } from '@temperkit/core';

export type SavedAttempt =
  | { status: 'new' | 'failed' }
  | { status: 'paused'; state?: { recorder?: RecorderState } }
  | { status: 'done'; result: Trajectory };

export interface SavedPool {
  taken: number;
  groups: { taskIndex: number; attempts: SavedAttempt[] }[];
}

export interface State {
  stages: Record<string, { step: number; weights: { version: number }; source?: { pool: SavedPool } }>;
  logs: Record<string, number>;
}

export interface LoggedGroup {
  step: number;
  index: number;
  attempts: { reward: number; trajectory: Trajectory }[];
}

export interface LoggedStep {
  type: string;
  trainedTokens: number;
  logprobGap: number;
  staleShare: number;
  maskedShare: number;
  maxStaleness: number;
  keptCacheGap?: number;
  maxKeptCacheGap?: number;
}

export const readState = async (run: string): Promise<State> =>
  JSON.parse(await readFile(join(run, 'state.json'), 'utf8'));

/** Without the lines that a kill left beyond the last checkpoint. */
export async function readStage(run: string, stage: string) {
  const { logs } = await readState(run);
  async function linesOf<Line>(name: string): Promise<Line[]> {
    const text = (await readFile(join(run, name))).subarray(0, logs[name] ?? 0).toString();
    return text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  }
  return {
    groups: await linesOf<LoggedGroup>(`trajectories/${stage}.jsonl`),
    steps: (await linesOf<LoggedStep>('metrics.jsonl')).filter(({ type }) => type === 'step'),
  };
}

export const sampledCount = ({ spans }: Trajectory): number => sum(spans.map(({ logprobs }) => logprobs.length));
