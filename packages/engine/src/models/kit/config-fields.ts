/** What the schemas of config.json are made of. */
import { z } from 'zod';

export const size = z
  .int()
  .min(1)
  .max(2 ** 24);
export const only = <const T extends z.core.util.Literal>(values: readonly T[], what: string) =>
  z.literal(values, `${what} is not supported`).nullish();
export const absent = (what: string) => z.null(`${what} is not supported`).optional();
export const taps = size.max(16);
