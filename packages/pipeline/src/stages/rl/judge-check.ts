/** RL against a judge that is no better than a coin costs as much as any other, and teaches noise. */

import { InputError, TemperkitError } from '@temperkit/core';
import type { Calibration } from '@temperkit/reward-judge';
import type { RunContext, Stage } from '@temperkit/trainer';
import type { RecipeDomain } from '../../domains/domain.ts';
import { judgeFolder, openJudge } from '../../judge/open.ts';

async function measure(
  { name, judge }: RecipeDomain,
  { folder, signal }: RunContext,
): Promise<Calibration | undefined> {
  if (!judge?.pairs) return undefined;
  if (!judge.found) return (await judge.host?.session())?.calibrate(judge.pairs, signal);
  // A session needs the cold start, which is yet to be trained.
  const opened = await openJudge(judge.found, judge.settings, judgeFolder(folder.directory, name));
  return opened.calibrate(judge.pairs, signal).finally(opened.close);
}

function requireBetterThanChance(
  domain: string,
  { decided, pairs, ungraded, stopped, firstFailure }: Calibration,
): void {
  const key = `domains.${domain}.judge`;
  if (stopped) throw new TemperkitError(`${key}: ${stopped}`);
  if (decided.ci95[0] > 0.5) return;
  if (2 * ungraded > pairs)
    throw new TemperkitError(`${key} graded ${pairs - ungraded} of ${pairs} labelled pairs. ${firstFailure}`);
  const right = Math.round((decided.rate ?? 0) * decided.n);
  throw new InputError(
    `${key} cannot be told from chance: of ${pairs} labelled pairs it picks the winner in ${right} and the loser in ${decided.n - right}. ` +
      'Choose another model or protocol, or give more pairs. To train against it all the same, remove judge.calibration.',
  );
}

/** The stage that checks the judges that are the cold start, or those that are not. None if there is nothing to check. */
export function judgeCheckStages(domains: readonly RecipeDomain[], { coldStart }: { coldStart: boolean }): Stage[] {
  const checked = domains.filter(({ judge, train }) => train && judge?.pairs && !judge.found === coldStart);
  const stage: Stage = {
    id: coldStart ? 'cold-start-judge-check' : 'judge-check',
    kind: 'check',
    needs: [],
    async run(run) {
      if (Object.values(run.folder.state.stages).some(({ kind }) => kind === 'rl')) return undefined;
      for (const domain of checked) {
        const calibration = await measure(domain, run);
        if (calibration) requireBetterThanChance(domain.name, calibration);
      }
      return undefined;
    },
  };
  return checked.length > 0 ? [stage] : [];
}
