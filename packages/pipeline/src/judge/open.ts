import { join } from 'node:path';
import { calibrate, openAccounts } from '@temperkit/reward-judge';
import type { FoundChatModel } from '../chat-models/open.ts';
import type { JudgeSettings } from '../settings/judge.ts';
import { createJudge } from './create.ts';
import type { FiledPair } from './pairs.ts';

/** Where a run keeps what belongs to a domain's judge. */
export const judgeFolder = (directory: string, domain: string): string => join(directory, 'judge', domain);

/** A judge whose replies and accounts are kept in `folder`, if there is one. */
export async function openJudge(found: FoundChatModel, settings: JudgeSettings, folder: string | undefined) {
  const accounts = folder ? await openAccounts(folder) : undefined;
  const cache = folder && join(folder, 'cache');
  const { model, close } = found.open({ cache, before: accounts?.before, onUsage: accounts?.note });
  // ℓ₀ is measured by the run, so a group that is wholly over the limit means a wordy policy, which length should correct.
  const judge = createJudge(model, { ...settings, allTooLong: 'rank' }, found.isLocal);
  return {
    judge,
    usage: model.usage,
    saved: async () => accounts?.saved(),
    calibrate: (pairs: readonly FiledPair[], signal: AbortSignal | undefined) =>
      calibrate(judge, pairs, { criterion: settings.criterion, padded: 0, signal }),
    async close() {
      await close();
      accounts?.note(model.usage());
      await accounts?.saved();
    },
  };
}
