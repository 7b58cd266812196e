import type { Learner, Model, Runtime } from '@temperkit/core';
import { type RuntimeOptions, settingsOf } from './options.ts';
import { Gauges } from './sampling/gauges.ts';
import { Connection } from './thread/connection.ts';
import type { Calls } from './thread/protocol.ts';

function modelIn(connection: Connection, opened: Calls['open'][1], learns: boolean): Model {
  const { model } = opened;
  const gauges = new Gauges(opened.gauges);
  let unanswered = 0;
  const learner: Learner = {
    accumulate: (rows) => connection.call('accumulate', { model, rows }),
    async step(stepOptions) {
      const result = await connection.call('step', { model, options: stepOptions });
      opened.version = result.version;
      return result;
    },
    save: (saveOptions) => connection.call('save', { model, options: saveOptions }),
  };
  return {
    get version() {
      return opened.version;
    },
    learner: learns ? learner : undefined,
    sample({ signal, onToken, ...request }) {
      unanswered++;
      const stream = onToken !== undefined;
      return connection.call('sample', { model, request, stream }, { signal, onToken }).finally(() => unanswered--);
    },
    status() {
      const status = gauges.read();
      // In the middle of a step the worker has not yet received the latest requests, which wait all the same.
      return { ...status, queued: Math.max(0, unanswered - status.running) };
    },
    score: (request) => connection.call('score', { model, request }),
    likeliest: (request) => connection.call('likeliest', { model, request }),
    async close() {
      if (connection.open) await connection.call('closeModel', { model });
    },
  };
}

/** Models on this machine. They compute in a worker thread, so timers, tools and sockets stay live meanwhile. */
export function createRuntime(options: RuntimeOptions = {}): Required<Runtime> {
  const settings = settingsOf(options);
  const connection = new Connection(settings, options.onDownload);
  return {
    name: settings.backend ?? 'native',
    describe: (base, { signal } = {}) =>
      connection.call('describe', { base }, { signal }).catch((error: unknown) => {
        throw signal?.aborted ? signal.reason : error;
      }),
    open: async (asked) => modelIn(connection, await connection.call('open', asked), Boolean(asked.train)),
    trainDraft: async (asked) => modelIn(connection, await connection.call('trainDraft', asked), true),
    verify: async (verifyOptions) => void (await connection.call('verify', verifyOptions)),
    export: async (exportOptions) => void (await connection.call('export', exportOptions)),
    addTokens: async (addOptions) => void (await connection.call('addTokens', addOptions)),
    merge: async (mergeOptions) => void (await connection.call('merge', mergeOptions)),
    estimate: (estimateOptions) => connection.call('estimate', estimateOptions),
    estimateMemory: (estimateOptions) => connection.call('estimateMemory', estimateOptions),
    close: () => connection.close(),
  };
}
