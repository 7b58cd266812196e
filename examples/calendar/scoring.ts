/** What the scripts that score a model have in common. */
import { codeOf, InputError, messageOf } from '@temperkit/core';

/** Of one attempt. */
export const LIMITS = { turns: 16, turnTokens: 320 };

/** A user's mistake exits with 2, and any other failure with 1. */
export function runScript(main: () => Promise<void>): void {
  main().catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = InputError.is(error) || codeOf(error)?.startsWith('ERR_PARSE_ARGS') ? 2 : 1;
  });
}
