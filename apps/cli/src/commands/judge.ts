import type { Command } from 'commander';
import { calibrateCommand } from './judge-calibrate.ts';
import { rankCommand } from './judge-rank.ts';
import { judgeRowsCommand } from './judge-rows.ts';
import { serveJudgeCommand } from './judge-serve.ts';

export function judgeCommand(program: Command): void {
  const judge = program.command('judge').description('grade with a model, where there is no answer key');
  for (const add of [rankCommand, calibrateCommand, judgeRowsCommand, serveJudgeCommand]) add(judge);
}
