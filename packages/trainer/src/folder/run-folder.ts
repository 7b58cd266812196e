import { existsSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { type CheckpointRef, codeOf, InputError, type Learner } from '@temperkit/core';
import {
  AttemptFiles,
  attemptFilesIn,
  flush,
  ifMissing,
  isLockFile,
  lockFolder,
  PARTIAL_SUFFIX,
  writeJson,
} from '@temperkit/core/node';
import { type Logs, openLogs } from './logs.ts';
import { type MetricsSink, withSink } from './sinks.ts';
import {
  CHECKPOINTS,
  locate,
  type RunState,
  readState,
  STATE_FILE,
  type StageRecord,
  type Weights,
  weightsIn,
} from './state.ts';
import { withTensorBoard } from './tensorboard.ts';

/** What a file manager, a mount or a killed first start leaves in a folder that is otherwise empty. */
const LITTER = new Set(['.DS_Store', 'Thumbs.db', 'lost+found', '.gitkeep', STATE_FILE + PARTIAL_SUFFIX]);

/** Throws unless `out` is a run, is empty, or does not exist. */
export async function checkFolder(out: string): Promise<void> {
  const names = await readdir(out).catch((error: unknown): string[] => {
    if (codeOf(error) === 'ENOENT') return [];
    throw codeOf(error) === 'ENOTDIR' ? new InputError(`${out} is not a folder. Name a new or empty one.`) : error;
  });
  const stranger = names.find((name) => !LITTER.has(name) && !isLockFile(name));
  if (stranger === undefined || (await readState(out))) return;
  throw new InputError(`${out} holds other files (such as ${stranger}) and is not a run. Name a new or empty folder.`);
}

const attemptFilesOf = (records: readonly StageRecord[]): string[] =>
  attemptFilesIn(records.map(({ source }) => source));

/** A run folder, locked for this process. */
export class RunFolder {
  readonly directory: string;
  /** They lie beside the checkpoints, and go as those do once nothing names them. */
  readonly attempts: AttemptFiles;
  readonly close: () => Promise<void>;
  #state: RunState;
  #logs: Logs;

  private constructor(directory: string, state: RunState, logs: Logs, release: () => Promise<void>) {
    this.directory = directory;
    this.#logs = logs;
    this.attempts = new AttemptFiles(join(directory, CHECKPOINTS));
    this.close = release;
    this.#state = state;
  }

  /** Locks the folder and rolls it back to the state that `accept` returns. If that throws, nothing is rolled back. */
  static async open(
    out: string,
    accept: (state: RunState, directory: string) => Promise<RunState>,
  ): Promise<RunFolder> {
    const directory = resolve(out);
    const release = await mkdir(directory, { recursive: true })
      .then(() => lockFolder(directory))
      .catch((error: unknown) => {
        if (!['EACCES', 'EPERM', 'EROFS'].includes(codeOf(error) ?? '')) throw error;
        throw new InputError(`${out} cannot be written to (${codeOf(error)}). Name another folder.`, { cause: error });
      });
    try {
      await checkFolder(directory);
      const saved = await readState(directory);
      const empty: RunState = { formatVersion: 1, stages: {}, logs: {} };
      if (!saved) await writeJson(join(directory, STATE_FILE), empty);
      const state = await accept(saved ?? empty, directory);
      await mkdir(join(directory, CHECKPOINTS), { recursive: true });
      const logs = await withTensorBoard(directory, await openLogs(directory, state.logs));
      const folder = new RunFolder(directory, state, logs, release);
      await folder.prune();
      return folder;
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** As of the last commit. */
  get state(): Readonly<RunState> {
    return this.#state;
  }

  get logs(): Logs {
    return this.#logs;
  }

  /** Gives the sink the metrics so far, and all that follow. */
  async addSink(sink: MetricsSink): Promise<void> {
    this.#logs = await withSink(this.directory, this.#logs, sink);
  }

  locate(weights: Weights): CheckpointRef | undefined {
    return locate(this.directory, weights);
  }

  /** Saves under `checkpoints/`. It is an orphan until a commit names it. */
  async save(learner: Learner, name: string, { optimizer }: { optimizer: boolean }): Promise<Weights> {
    const directory = join(this.directory, CHECKPOINTS, name);
    const { location, version } = await learner.save({ directory, optimizer });
    // A remote runtime takes the folder as a name only, and says where the weights really are.
    return { location: existsSync(directory) ? `${CHECKPOINTS}/${name}` : location, version };
  }

  /** Makes `change`, and the logs so far, what a resume starts from. */
  async commit(change: Partial<RunState>): Promise<void> {
    const state = { ...this.#state, ...change, logs: await this.logs.flush() };
    for (const name of attemptFilesOf(Object.values(state.stages))) {
      await flush(join(this.directory, CHECKPOINTS, name)).catch(ifMissing);
    }
    await writeJson(join(this.directory, STATE_FILE), state);
    this.#state = state;
    await this.prune();
  }

  /** Removes every checkpoint and attempt that neither the committed state nor the `running` stage needs. */
  async prune(...running: StageRecord[]): Promise<void> {
    const names = await readdir(join(this.directory, CHECKPOINTS));
    const records = [...Object.values(this.#state.stages), ...running];
    const weights = new Set(weightsIn(records).map(({ location }) => location));
    const attempts = new Set([...attemptFilesOf(records), ...this.attempts.inUse]);
    for (const name of names) {
      const location = `${CHECKPOINTS}/${name}`;
      if (weights.has(location) || attempts.has(name)) continue;
      await rm(join(this.directory, location), { recursive: true, force: true });
    }
  }
}
