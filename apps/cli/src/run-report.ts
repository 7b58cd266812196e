import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadChatFormat, type Tokenizer } from '@temperkit/chat';
import { messageOf } from '@temperkit/core';
import { chatOptionsOf, findCheckpoint, type RunEvent, type Summary } from '@temperkit/pipeline';
import { type ReadOptions, readReport, writeReport } from '@temperkit/report';
import { showEvents } from './terminal/events.ts';
import type { Progress } from './terminal/progress.ts';

export const REPORT_FILE = 'report.html';

async function tokenizerOf(run: string): Promise<Tokenizer> {
  const { base, ...model } = await findCheckpoint(run, 'base');
  const { resolveModel } = await import('@temperkit/engine');
  // A copied run may have its export and not its base, and a report is no reason to download a model.
  const directory = await resolveModel(base, { env: { ...process.env, HF_HUB_OFFLINE: '1' } }).catch(() => undefined);
  const hasTokenizer = directory && existsSync(join(directory, 'tokenizer.json'));
  const format = hasTokenizer ? loadChatFormat(directory, chatOptionsOf(model)) : loadChatFormat(join(run, 'model'));
  return (await format).tokenizer;
}

/** How to read a run, again and again, with its tokenizer loaded once. */
export function readOptionsOf(run: string, progress: Progress): ReadOptions {
  let loading: Promise<Tokenizer | undefined> | undefined;
  const tokenizer = () => {
    loading ??= tokenizerOf(run).catch((error: unknown) => {
      progress.say(`The report cannot colour tokens without the run's tokenizer. ${messageOf(error)}`);
      return undefined;
    });
    return loading;
  };
  return { tokenizer };
}

/** A run's work is saved by now, so a report that cannot be written is only worth a warning. */
async function saveReport(run: string, progress: Progress): Promise<boolean> {
  try {
    await writeReport(await readReport(run, readOptionsOf(run, progress)), join(run, REPORT_FILE));
    return true;
  } catch (error) {
    progress.say(`warning: ${join(run, REPORT_FILE)} was not written. ${messageOf(error)}`);
    return false;
  }
}

/** The warnings were printed as they came, and may have scrolled away. */
export function warningRecap({ warnings, diagnoses = [] }: Summary): string[] {
  if (warnings.length === 0) return [];
  const titles = new Set(diagnoses.map(({ message }) => `  ${message.slice(0, message.indexOf(':'))}`));
  const count = warnings.length === 1 ? 'is 1 warning' : `are ${warnings.length} warnings`;
  return ['', `There ${count}, above and in the report${titles.size > 0 ? ', such as:' : '.'}`, ...titles];
}

/** Shows a run's progress, and writes its report however it ends. */
export async function runWithReport(
  out: string,
  progress: Progress,
  run: (onEvent: (event: RunEvent) => void) => Promise<Summary>,
): Promise<{ summary: Summary; hasReport: boolean }> {
  const show = showEvents(progress);
  let hasStarted = false;
  const summary = await run((event) => {
    hasStarted ||= event.type === 'start';
    show(event);
  }).catch(async (error: unknown) => {
    // The curves of a run that has failed are the first thing to look at.
    if (hasStarted && (await saveReport(out, progress))) progress.say(`${join(out, REPORT_FILE)} has the run so far.`);
    throw error;
  });
  return { summary, hasReport: await saveReport(out, progress) };
}
