export { acceptanceRate, type DraftInput, verifyDraft } from './accept.ts';
export type * from './contracts.ts';
export { type SamplingSettings, sampleFrom, samplingDistribution } from './distribution.ts';
export {
  type AdaptiveLengthOptions,
  adaptiveLength,
  type DraftLength,
  fixedLength,
  type RoundOutcome,
} from './draft-length.ts';
export { type FunctionModelOptions, functionModel } from './function-model.ts';
export {
  type DraftLoss,
  type DraftLossInput,
  type HybridLossInput,
  hybridLoss,
  hybridWeight,
  klLoss,
  lkLoss,
  stepWeights,
} from './losses.ts';
export { type ModelDrafterOptions, modelDrafter } from './model-drafter.ts';
export { type PromptLookupOptions, promptLookup } from './prompt-lookup.ts';
export { countRound, type Round, type RoundInput, verifyRound } from './round.ts';
export {
  createSpeculativeSampler,
  type SpeculativeOptions,
  type SpeculativeSample,
  type SpeculativeSampler,
} from './sampler.ts';
export {
  type CommonestOptions,
  commonestVocabulary,
  type DraftVocabulary,
  draftVocabulary,
  expandRow,
  fromEagleMaps,
  parseDraftVocabulary,
  toEagleMaps,
} from './vocabulary.ts';
