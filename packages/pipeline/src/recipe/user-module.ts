import { InputError, messageOf } from '@temperkit/core';
import { createJiti } from 'jiti';

/** The exports of a user's TypeScript or JavaScript file, read afresh. */
export async function importUserModule(file: string): Promise<Record<string, unknown>> {
  try {
    return await createJiti(file, { moduleCache: false, fsCache: false, interopDefault: false }).import(file);
  } catch (error) {
    throw new InputError(`${file} could not be loaded: ${messageOf(error)}`, { cause: error });
  }
}
