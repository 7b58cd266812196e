const MARKER = Symbol.for('temperkit.error');

/**
 * An error that temperkit raised on purpose. Its message says what happened, where, and what to do.
 *
 * Test with `is`, not `instanceof`: the marker survives duplicate installs and a mix of ESM and CommonJS.
 */
export class TemperkitError extends Error {
  override readonly name: string = 'TemperkitError';
  readonly [MARKER]: string = 'failure';

  static is(error: unknown): error is TemperkitError {
    return error instanceof Error && MARKER in error;
  }
}

/** The caller's mistake: a bad argument, recipe, row or file. The CLI exits with 2. */
export class InputError extends TemperkitError {
  override readonly name: string = 'InputError';
  override readonly [MARKER]: string = 'input';

  static override is(error: unknown): error is InputError {
    return TemperkitError.is(error) && error[MARKER] === 'input';
  }
}

/**
 * A sandbox, a tool server or other infrastructure failed.
 *
 * That is not the policy's doing, so the model never reads it as a tool's error, and the attempt ends ungraded.
 */
export class OutageError extends TemperkitError {
  override readonly name: string = 'OutageError';
  override readonly [MARKER]: string = 'outage';

  static override is(error: unknown): error is OutageError {
    return TemperkitError.is(error) && error[MARKER] === 'outage';
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** The HTTP status behind an error or its cause: `status` is the `openai` client's name for it, and `statusCode` the AI SDK's. */
export function statusOf(error: unknown): number | undefined {
  const layers = [error, error instanceof Error ? error.cause : undefined].map(Object);
  return layers.flatMap(({ status, statusCode }) => [status, statusCode]).find((value) => typeof value === 'number');
}
