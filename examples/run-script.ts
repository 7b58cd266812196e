import { codeOf, InputError, messageOf } from '@temperkit/core';

/** A user's mistake exits with 2, and any other failure with 1. */
export function runScript(main: () => Promise<void>): void {
  main().catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = InputError.is(error) || codeOf(error)?.startsWith('ERR_PARSE_ARGS') ? 2 : 1;
  });
}
