import { InputError } from '../errors.ts';

/** A secret is named, not given, so that it stays out of recipes, the shell's history and the list of processes. */
export function secretIn(variable: string, key: string): string {
  const secret = process.env[variable]?.trim();
  if (!secret) throw new InputError(`${key} names an environment variable that is empty or not set.`);
  if (/^[\x21-\x7e]+$/.test(secret)) return secret;
  throw new InputError(`The value of ${variable} has a space or a character that a header cannot hold.`);
}
