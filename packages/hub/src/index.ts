export { isRepositoryName } from './client/names.ts';
export {
  type DatasetAddress,
  formatDatasetAddress,
  isDatasetAddress,
  parseDatasetAddress,
  withDefaultSplit,
} from './datasets/address.ts';
export { type ClassNames, classNamesIn } from './datasets/features.ts';
export { type FetchedDataset, type FetchOptions, fetchDataset } from './datasets/fetch.ts';
export type { CardFacts } from './push/card.ts';
export { type ModelFiles, modelFiles } from './push/files.ts';
export { type Pushed, type PushOptions, pushModel } from './push/push.ts';
