/** A real MLflow tracking server on loopback. mlflow.sh installs it. */
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { readMetrics } from '@temperkit/pipeline';
import { afterAll, expect, test } from 'vitest';
import { createWorkspace } from '../../apps/cli/src/testing/workspace.ts';
import { freePort } from '../../packages/cluster/src/testing/server.ts';
import { startPeer } from './server.ts';

const [workspace, port] = await Promise.all([createWorkspace(), freePort()]);
const url = `http://127.0.0.1:${port}`;
const env = {
  ...process.env,
  ...{ MLFLOW_DISABLE_TELEMETRY: 'true', DO_NOT_TRACK: 'true', MLFLOW_MODEL_CATALOG_URI: '' },
  MLFLOW_SERVER_ENABLE_JOB_EXECUTION: 'false',
};
const flags = `--host 127.0.0.1 --port ${port} --workers 1 --backend-store-uri sqlite:///mlflow.db`;
const server = await startPeer(['mlflow', 'server', ...flags.split(' ')], `${url}/health`, {
  env,
  cwd: workspace.path(),
});
afterAll(() => server.stop().then(workspace.remove));

process.env.TEMPERKIT_TEST_MLFLOW = url;
await import('../../packages/trainer/src/mlflow/mlflow.test.ts');

const READ_BACK = `
import json, sys, mlflow
client = mlflow.MlflowClient(sys.argv[1])
[run] = client.search_runs([client.get_experiment_by_name("sums").experiment_id])
points = [[m.key, m.step, m.value] for key in run.data.metrics for m in client.get_metric_history(run.info.run_id, key)]
print(json.dumps({"status": run.info.status, "params": run.data.params, "points": points}))`;

test("a recipe that is killed twice is one run to MLflow's own client, with each point of its log once", async () => {
  const command = 'run recipe.json --out run --set runtime.threads=1 --set mlflow.experiment=sums';
  const variables = { MLFLOW_TRACKING_URI: url };
  for (const moment of [/sft 5\/6/, /3\/4/]) {
    const onLine = (line, child) => moment.test(line) && child.kill('SIGKILL');
    expect((await workspace.cli(command, { env: variables, gate: true, onLine })).signal).toBe('SIGKILL');
  }
  const { code, stderr } = await workspace.cli(command, { env: variables });
  expect([code, stderr.includes('MLflow')]).toEqual([0, false]);

  const { status, params, points } = JSON.parse(
    execFileSync('python', ['-c', READ_BACK, url], { env, encoding: 'utf8' }),
  );
  expect([status, params['sft.batchSize']]).toEqual(['FINISHED', '4']);
  const { evals } = JSON.parse(await readFile(workspace.path('run/summary.json'), 'utf8'));
  const logged = (await readMetrics(workspace.path('run'))).flatMap(({ stage, type, step, values }) =>
    Object.entries(values).map(([name, value]) => [
      `${stage}/${type === 'step' ? 'train' : type}/${name}`,
      step,
      value,
    ]),
  );
  const scores = evals.map(({ domain, model, effort, decoding, score }) => [
    `eval/${domain}/${model}/${effort ? `${effort}/` : ''}${decoding}`,
    0,
    score,
  ]);
  // A step that is taken again takes another time and starts with an empty cache, and MLflow keeps the first.
  const timeless = (all) =>
    all.map(([key, step, value]) => `${key} ${step} ${/(seconds|cacheHitShare)$/i.test(key) ? '' : value}`).sort();
  expect(timeless(points)).toEqual(timeless([...logged, ...scores]));
  expect(points.length).toBeGreaterThan(300);
});
