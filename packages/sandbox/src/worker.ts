/** The thread in which a virtual sandbox's commands run, one at a time. */
import { parentPort } from 'node:worker_threads';
import type { FromWorker, Job } from './virtual/protocol.ts';
import { runJob } from './virtual/shell.ts';

const send = (message: FromWorker) => parentPort?.postMessage(message);

parentPort?.on('message', async (job: Job) => {
  send('started');
  send(await runJob(job));
});
