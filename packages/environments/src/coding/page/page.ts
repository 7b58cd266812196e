import { InputError, type Task } from '@temperkit/core';
import { z } from 'zod';
import { checkJudge, type JudgeOptions, rate } from '../../judge.ts';
import { column, optionalColumn } from '../../parse.ts';
import { type CallContext, type Challenge, clipped, failed, outcomeOf } from '../challenge.ts';
import { type CodingEnvironment, type CodingKind, createCodingEnvironment } from '../environment.ts';
import { type Files, filesSchema, textOf, withAddedFiles } from '../files.ts';
import { type CodingOptions, codingSettingsSchema, settingsOf } from '../settings.ts';
import { reachable } from '../submission.ts';
import { browserSchema, shareBrowser } from './browser.ts';
import { type Check, checksSchema } from './steps.ts';
import { runCheck } from './visit.ts';

export const pageSettingsSchema = codingSettingsSchema.extend({
  /** How long a step waits for the page to come right. */
  settleMs: z.int().min(0).default(1000),
  /** The part of the reward that a judge gives, once all checks pass. By default 0.3 with a judge, and 0 without. */
  judgeShare: z.number().min(0).max(1).optional(),
  browser: browserSchema.default({}),
});

export interface PageOptions extends CodingOptions, JudgeOptions, z.input<typeof pageSettingsSchema> {}

const ENTRY = 'index.html';
const JUDGED_CHARS = 60_000;
const CRITERION =
  'The candidate is the source of a web page. It does all that was asked, for any input and with nothing faked; ' +
  'it is clear to use, labelled for a screen reader, and its code is easy to read.';

/** Only what the page loads, so that a note left for the judge never reaches it. */
function sourceOfPage(files: Files): string {
  const texts = reachable(files, [ENTRY]).map((path) => `--- ${path}\n${textOf(files, path) ?? '(not text)'}`);
  return clipped(texts.join('\n'), JUDGED_CHARS);
}

/** Build a web page. Scores 0 unless it passes every check in Chromium with no runtime error; a judge may add a share. */
export function pageEnvironment({ judge, onJudgeError, ...options }: PageOptions = {}): CodingEnvironment {
  const settings = settingsOf(pageSettingsSchema, options);
  const { judgeShare = judge ? 0.3 : 0, settleMs, timeoutMs } = settings;
  checkJudge(judge, 'Page environment');
  if (judgeShare > 0 && !judge) throw new InputError('Page environment: judgeShare needs a judge. Add one, or set 0.');
  const shared = shareBrowser(settings.browser);
  const criterionOf = (task: Task) => optionalColumn(task, 'criterion', z.string()) ?? CRITERION;

  function challengeOf(task: Task): Challenge {
    const example = '[{ "name": "greets", "steps": [{ "expect": "h1", "text": "Hello" }] }]';
    const hidden = column(task, 'hidden_checks', checksSchema.min(1), `Add a list such as ${example}.`);
    const visible = optionalColumn(task, 'visible_checks', checksSchema) ?? [];
    criterionOf(task);
    const listed = `[\n${visible.map((check) => `  ${JSON.stringify(check)}`).join(',\n')}\n]\n`;
    const added: Record<string, string> = visible.length > 0 ? { 'checks.json': listed } : {};

    const runOf = (checks: readonly Check[]) => async (files: Files, context: CallContext) => {
      if (!Object.hasOwn(files, ENTRY)) return failed(`There is no ${ENTRY}.`);
      return shared.use(async (browser) => {
        const failures: string[] = [];
        for (const check of checks) {
          const fault = await runCheck(await browser(), check, { task, files, settleMs, timeoutMs, ...context });
          if (fault) failures.push(`${check.name}: ${fault}`);
        }
        return outcomeOf(checks.length, failures);
      });
    };
    const howToTest = visible.length > 0 ? ' The visible checks are in checks.json.' : '';
    return {
      instructions: `Write the page as ${ENTRY} in the workspace. It can load files beside it, but has no network and no build step.${howToTest}`,
      files: withAddedFiles(task, optionalColumn(task, 'files', filesSchema) ?? {}, added),
      readOnly: Object.keys(added),
      sources: [ENTRY],
      examples: [],
      visible: runOf(visible.length > 0 ? visible : [{ name: 'loads', steps: [] }]),
      hidden: runOf([...visible, ...hidden]),
    };
  }

  // One browser serves a whole group.
  const kind: CodingKind = { challengeOf, during: shared.use };
  if (judge && judgeShare > 0) {
    kind.rate = async (task, passed, context) => {
      const request = { task, criterion: criterionOf(task), candidates: passed.map(sourceOfPage), ...context };
      const scores = await rate(request, { judge, onJudgeError });
      return scores.map((score) => (score === null ? null : 1 - judgeShare * (1 - score)));
    };
  }
  return createCodingEnvironment(kind, settings);
}
