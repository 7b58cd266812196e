import { expect, test } from 'vitest';
import { REFERENCE, scoreProbe } from './doctor.ts';

test('the values that doctor expects are those of the reference operations', async () => {
  expect([...(await scoreProbe({ backend: 'wasm' }))]).toEqual(REFERENCE.map((value) => expect.closeTo(value, 5)));
});
