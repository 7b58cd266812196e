import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lacksQueueServer, startQueueServer } from '../packages/cluster/src/testing/server.ts';
import { ROOT, runReadmeExample } from './readme-example.ts';

/** `npm run test:skyrl` runs that of `remote`. */
const NEED_A_SERVER = ['packages/cluster', 'packages/remote'];
const packages = ['native', ...readdirSync(join(ROOT, 'packages')).map((name) => `packages/${name}`)].filter(
  (folder) => existsSync(join(ROOT, folder, 'package.json')) && !NEED_A_SERVER.includes(folder),
);

test.for(packages)('the first example in %s/README.md runs', async (folder) => {
  await expect(runReadmeExample(folder)).resolves.toBeTypeOf('string');
});

test.skipIf(lacksQueueServer)('the first example in packages/cluster/README.md runs', async () => {
  const server = await startQueueServer();
  onTestFinished(server.stop);
  expect(await runReadmeExample('packages/cluster', { TEMPERKIT_CLUSTER: server.url })).toContain('49');
});
