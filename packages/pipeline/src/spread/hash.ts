import { digest } from '@temperkit/core/node';
import { DRAFT_STAGE } from '../folder/state.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { SFT_STAGE } from '../stages/sft.ts';
import { stagesOf } from '../stages/stages.ts';

/** It changes when a worker and a run of different versions could misread each other. */
const PROTOCOL = 2;

/** Of all that decides what a worker samples, grades and trains: content, and no path. */
export function projectHash(inputs: Inputs): string {
  const stages = stagesOf(inputs).filter(({ id }) => id !== SFT_STAGE && id !== DRAFT_STAGE);
  return digest([PROTOCOL, stages.map(({ id, steps, settings }) => [id, steps, settings])]);
}
