/** Against bytes that other tools wrote. `npm run mxfp4 -- --fixture` makes the file again. */
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import {
  dequantize,
  dequantizeMxfp8,
  fromGguf,
  parseQuantizationConfig,
  quantize,
  quantizeMxfp8,
  toGguf,
} from './index.ts';

const fixture = JSON.parse(readFileSync(new URL('../fixtures/peers.json', import.meta.url), 'utf8'));
const bytes = (base64: string) => Uint8Array.from(Buffer.from(base64, 'base64'));
const floats = (base64: string) => new Float32Array(bytes(base64).buffer);
const unsignedZeros = (values: Float32Array) => values.map((value) => value + 0);
const values = floats(fixture.values);

it.each(fixture.encoded)('$format under $scaleRule has the bytes and values of $peer', (peer) => {
  const [encode, decode] = peer.format === 'mxfp4' ? [quantize, dequantize] : [quantizeMxfp8, dequantizeMxfp8];
  const theirs = { packed: bytes(peer.packed), scales: bytes(peer.scales) };
  expect(encode(values, { scaleRule: peer.scaleRule })).toEqual(theirs);
  expect(decode(theirs)).toEqual(floats(peer.values));
});

it.each(['compressedTensors', 'gptOss', 'gguf'])('decodes as the reader of the %s layout did', (layout) => {
  expect(unsignedZeros(dequantize(quantize(values)))).toEqual(unsignedZeros(floats(fixture.read[layout])));
});

it("reads and writes gguf's own blocks", () => {
  const data = bytes(fixture.gguf.data);
  const tensor = fromGguf({ name: 'weight', type: fixture.gguf.type, dimensions: [values.length], data });
  expect(dequantize(tensor)).toEqual(floats(fixture.gguf.values));
  expect(toGguf(tensor).data).toEqual(data);
});

it("reads compressed-tensors' own config, which names no rule", () => {
  expect(parseQuantizationConfig(fixture.config)).toEqual({ scaleRule: undefined, targets: ['Linear'], ignore: [] });
});
