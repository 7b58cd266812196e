import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { createReportServer } from './server.ts';

async function serve(read) {
  const server = createReportServer(read);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return async (path, headers = {}) => {
    const [response] = await once(
      get({ host: '127.0.0.1', port: server.address().port, path, headers, agent: false }),
      'response',
    );
    return [response.statusCode, await text(response)];
  };
}

it('serves the run alone, to its own name alone, with no way out of the data', async () => {
  const ask = await serve(async () => ({ name: '</script><!--' }));
  expect(await ask('/report.json')).toEqual([200, '{"name":"</script><!--"}']);
  expect((await ask('/'))[1]).toContain('>{"name":"\\u003c/script>\\u003c!--"}</script>');
  expect((await ask('/../state.json'))[0]).toBe(404);
  expect((await ask('/', { host: 'localhost.example.com' }))[0]).toBe(403);
});

it('reads once for all who ask together, and again after a failure', async () => {
  let reads = 0;
  const ask = await serve(async () => {
    if (++reads === 1) throw new Error('state.json is damaged');
    await sleep(100);
    return { reads };
  });
  expect(await ask('/report.json')).toEqual([500, 'state.json is damaged']);
  await expect
    .poll(async () => (await Promise.all([ask('/report.json'), ask('/report.json')])).flat(), { timeout: 20_000 })
    .toEqual([200, '{"reads":2}', 200, '{"reads":2}']);
});
