export { anySignal, forEachAtOnce } from './at-once.ts';
export { AttemptFiles, attemptFilesIn, isAttemptFile, type Stored } from './attempt-files.ts';
export { digest } from './digest.ts';
export {
  flush,
  ifMissing,
  namesIn,
  PARTIAL_SUFFIX,
  readJson,
  readLines,
  textLines,
  writeAtomic,
  writeJson,
} from './files.ts';
export { onIdle } from './idle.ts';
export { type Journal, openJournal } from './journal.ts';
export { isLocked, isLockFile, lockFolder, waitForLock } from './lock.ts';
export { machineMemory } from './machine-memory.ts';
export { ifNotInstalled } from './optional.ts';
export { type RetryOptions, retry, retryAfterMs } from './retry.ts';
export { secretIn } from './secret.ts';
export { abortingBeforeExit, traced, UncaughtError, watchUncaught } from './uncaught.ts';
