export { isDatasetAddress, withDefaultSplit } from '@temperkit/hub';
export { classKey } from './classes.ts';
export { type ColumnMap, parseColumnMap } from './column-map.ts';
export { type KnownTasks, type MatchOptions, type QuestionRow, taskMatcher } from './overlap.ts';
export {
  type Conversation,
  type Preference,
  readConversations,
  readPreferences,
  readRows,
  readTasks,
  streamRows,
} from './read.ts';
export { readMessages } from './read-messages.ts';
export { readText, type TextOptions } from './read-text.ts';
export { streamRecords } from './stream-records.ts';
export type { DataRow, ReadOptions, ReadReport, Skipped, StreamOptions } from './types.ts';
