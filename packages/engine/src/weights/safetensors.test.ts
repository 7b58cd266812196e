import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { listTensors, readValues, valuesIn, writeTensors } from './safetensors.ts';

const folder = mkdtempSync(join(tmpdir(), 'temperkit-safetensors-'));
const file = join(folder, 'model.safetensors');
afterAll(() => rmSync(folder, { recursive: true }));

const values = Float32Array.of(1, 2, 3, 4, 5, 6);
writeTensors(
  file,
  ['F32', 'BF16'].map((dtype) => ({ name: dtype, dtype, shape: [2, 3], pieces: () => [values] })),
);
const sound = readFileSync(file);

function withHeader(text) {
  const length = Buffer.from(BigUint64Array.of(BigInt(Buffer.byteLength(text))).buffer);
  return Buffer.concat([length, Buffer.from(text), Buffer.alloc(64)]);
}

/** Whether it was read. Any error but ours is thrown on. */
function reads(bytes) {
  writeFileSync(file, bytes);
  try {
    for (const tensor of listTensors(file)) expect(readValues(tensor)).toHaveLength(valuesIn(tensor.shape));
    return true;
  } catch (error) {
    if (InputError.is(error) && error.message.includes(file)) return false;
    throw error;
  }
}

test('a file with bytes changed or cut off is read, or refused by name', () => {
  const edits = fc.array(fc.tuple(fc.nat(sound.length - 1), fc.nat(255)), { maxLength: 3 });
  const damaged = fc
    .tuple(edits, fc.option(fc.nat(sound.length), { freq: 2, nil: undefined }))
    .map(([changes, end]) => {
      const bytes = Buffer.from(sound);
      for (const [place, byte] of changes) bytes[place] = byte;
      return bytes.subarray(0, end);
    });
  expect(new Set(fc.sample(damaged, { seed: 1, numRuns: 1500 }).map(reads)).size).toBe(2);
});

test('so is one with any header', () => {
  const size = fc.oneof(fc.nat(4), fc.constantFrom(8, 16, -1, 0.5, 2 ** 32, 2 ** 53 - 1, 1e300));
  const entry = fc.record({
    dtype: fc.constantFrom('F32', 'F16', 'BF16', 'U8', 'I64', 'constructor'),
    shape: fc.array(size, { maxLength: 30, size: 'small' }),
    data_offsets: fc.tuple(size, size),
  });
  const header = fc.oneof(fc.jsonValue(), fc.dictionary(fc.string(), fc.oneof(entry, fc.jsonValue()), { maxKeys: 1 }));
  const files = fc.sample(header, { seed: 1, numRuns: 1500 }).map((value) => withHeader(JSON.stringify(value)));
  expect(new Set(files.map(reads)).size).toBe(2);
});

test('so is one nested too deep to print', () => {
  expect(reads(withHeader(`{"a": {"dtype": "F32", "shape": ${'['.repeat(1e5)}${']'.repeat(1e5)}}}`))).toBe(false);
});
