/** What the kit's programs print: a line of JSON for each result, so that those before a crash or a timeout are kept. */
import { z } from 'zod';

export const gpuSchema = z.object({
  name: z.string(),
  architecture: z.number(),
  memoryBytes: z.number(),
  bytesPerSecond: z.number(),
});
export type Gpu = z.output<typeof gpuSchema>;

export const isEmulated = ({ name }: Gpu): boolean => name === 'Host emulation';

export const lineSchema = z.looseObject({
  /** False fails the step. */
  matches: z.boolean().optional(),
  workload: z.string().optional(),
  setup: z.string().optional(),
  tokensPerSecond: z.number().optional(),
  bandwidthShare: z.number().optional(),
  /** The step has nothing to run here, and this is why. */
  skipped: z.string().optional(),
});
export type Line = z.output<typeof lineSchema>;

export const print = (line: Line): void => console.log(JSON.stringify(line));
