import { InputError, messageOf } from '@temperkit/core';

/** An answer other than 200. Each API puts it in its own shape. */
export class Refusal extends Error {
  readonly status: number;
  /** OpenAI's, which agents read: at `context_length_exceeded` they shorten their history. */
  readonly code: string | null;

  constructor(status: number, message: string, code: string | null = null) {
    super(message);
    this.status = status;
    this.code = code;
  }

  static of(error: unknown): Refusal {
    return error instanceof Refusal ? error : new Refusal(InputError.is(error) ? 400 : 500, messageOf(error));
  }
}
