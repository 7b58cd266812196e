import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadChatFormat, type Tokenizer } from '@temperkit/chat';
import { messageOf } from '@temperkit/core';
import { chatOptionsOf, findCheckpoint, type RunEvent, type Summary } from '@temperkit/pipeline';
import { type Report, readReport, writeReport } from '@temperkit/report';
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

/** Reads the run afresh at each call, and its tokenizer once. */
export function reportReader(run: string, progress: Progress): () => Promise<Report> {
  let loading: Promise<Tokenizer | undefined> | undefined;
  const tokenizer = () => {
    loading ??= tokenizerOf(run).catch((error: unknown) => {
      progress.say(`warning: the report cannot colour tokens without the run's tokenizer. ${messageOf(error)}`);
      return undefined;
    });
    return loading;
  };
  return () => readReport(run, { tokenizer });
}

/** A run's work is saved by now, so a report that cannot be written is only worth a warning. */
async function saveReport(run: string, progress: Progress): Promise<Report | undefined> {
  try {
    const report = await reportReader(run, progress)();
    await writeReport(report, join(run, REPORT_FILE));
    return report;
  } catch (error) {
    progress.say(`warning: ${join(run, REPORT_FILE)} was not written. ${messageOf(error)}`);
    return undefined;
  }
}

/** What the report has found in the curves. The run printed its own warnings as they came. */
export const warningLines = ({ warnings }: Report): string[] =>
  warnings.flatMap(({ stage, message }) => (stage ? `warning: ${stage}: ${message}` : []));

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
    if (hasStarted) await saveReport(out, progress);
    throw error;
  });
  const report = await saveReport(out, progress);
  for (const line of report ? warningLines(report) : []) progress.say(line);
  return { summary, hasReport: Boolean(report) };
}
