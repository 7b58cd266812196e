import { SCALE_RULES } from '@temperkit/qat-mxfp4';
import { z } from 'zod';

/** How a model uses MXFP4. Without `weights`, only what the base has packed is quantised. */
export const qatSchema = z.strictObject({
  scaleRule: z.enum(SCALE_RULES),
  weights: z.enum(['experts', 'mlp', 'projections']).optional(),
  activations: z.boolean(),
});

export type Qat = z.infer<typeof qatSchema>;
