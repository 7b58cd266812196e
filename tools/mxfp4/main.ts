/**
 * Checks qat-mxfp4 against compressed-tensors, torchao, gguf and transformers, live, and the native quantiser against
 * it: `npm run mxfp4 -- [--fixture]`.
 * With `--fixture` it also writes their answers for a few blocks, which `npm test` reads.
 */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { at } from '@temperkit/core';
import * as mx from '@temperkit/qat-mxfp4';
import { z } from 'zod';
import { pythonWith, TRANSFORMERS } from '../peers.ts';
import { nativeEncodings } from './native.ts';
import { CORNERS, ORDINARY, seededValues } from './values.ts';

const BLOCKS = 2 ** 15;
const CORNER_BLOCKS = 1024;
const FIXTURE_BLOCKS = 16;
const PEERS = fileURLToPath(new URL('peers.py', import.meta.url));
const FIXTURE = new URL('../../packages/qat-mxfp4/fixtures/peers.json', import.meta.url);

const bytes = z.string().transform((text) => Uint8Array.from(Buffer.from(text, 'base64')));
const floats = bytes.transform(({ buffer }) => new Float32Array(buffer));
const encodingSchema = z.object({
  peer: z.string(),
  format: z.enum(['mxfp4', 'mxfp8']),
  scaleRule: z.enum(mx.SCALE_RULES),
  packed: bytes,
  scales: bytes,
  values: floats,
});
const answerSchema = z.object({
  encoded: z.array(encodingSchema),
  read: z.record(z.enum(['compressedTensors', 'gptOss', 'gguf']), floats),
  gguf: z.object({ type: z.int(), data: bytes, values: floats }),
});
type Encoding = z.infer<typeof encodingSchema>;

/** The peers quantise the values themselves, and read our bytes in each layout. */
function questionFor(values: Float32Array) {
  const [rows, width] = [values.length / 128, 128];
  const quantized = mx.quantize(values);
  const matrix = { name: 'weight', shape: [rows, width], ...quantized };
  return {
    values,
    width,
    config: mx.quantizationConfig(),
    compressedTensors: mx.toCompressedTensors(matrix),
    gptOss: mx.toGptOss({ name: 'down_proj', shape: [2, rows / 2, width], ...quantized }),
    gguf: mx.toGguf(matrix),
  };
}

const withBase64 = (_: string, value: unknown): unknown =>
  ArrayBuffer.isView(value) ? Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64') : value;

function askPeers(sets: readonly Float32Array[]): object[] {
  const python = pythonWith([...TRANSFORMERS, 'compressed-tensors', 'torchao', 'gguf']);
  const input = JSON.stringify(sets.map(questionFor), withBase64);
  const output = execFileSync(python, [PEERS], { input, maxBuffer: 2 ** 28, stdio: ['pipe', 'pipe', 'inherit'] });
  return z.array(z.looseObject({})).length(sets.length).parse(JSON.parse(output.toString()));
}

function check(passed: boolean, line: string): void {
  console.log(`${passed ? 'ok  ' : 'FAIL'}  ${line}`);
  if (!passed) process.exitCode = 1;
}

function checkValues(ours: Float32Array, theirs: Float32Array, what: string): void {
  const wrong = ours.filter((value, i) => value !== theirs[i]).length + Math.abs(ours.length - theirs.length);
  check(wrong === 0, `${what}: ${wrong} values differ`);
}

const labelOf = ({ format, scaleRule, peer }: Encoding) => `${format} ${scaleRule}, ${peer}`;

/** Our side of an encoding, and the blocks in which any byte differs. */
function compare(values: Float32Array, theirs: Pick<Encoding, 'format' | 'scaleRule'> & mx.Quantized) {
  const { format, scaleRule } = theirs;
  const { packed, scales } = (format === 'mxfp4' ? mx.quantize : mx.quantizeMxfp8)(values, { scaleRule });
  const size = packed.length / scales.length;
  const differing = [...scales.keys()].filter((block) => {
    const codes = (all: Uint8Array) => all.subarray(block * size, (block + 1) * size);
    return scales[block] !== theirs.scales[block] || Buffer.compare(codes(packed), codes(theirs.packed)) !== 0;
  });
  return { scales, values: mx.fakeQuantize(values, { format, scaleRule }), differing };
}

function checkOrdinary(values: Float32Array, { encoded, read, gguf }: z.infer<typeof answerSchema>): void {
  console.log(`${values.length} values with ties, zeros and extremes:`);
  for (const theirs of encoded) {
    const ours = compare(values, theirs);
    check(ours.differing.length === 0, `${labelOf(theirs)}: the bytes of ${ours.differing.length} blocks differ`);
    checkValues(ours.values, theirs.values, `${labelOf(theirs)}, decoded`);
  }
  const rounded = mx.fakeQuantize(values);
  for (const [layout, theirs] of Object.entries(read))
    checkValues(rounded, theirs, `our ${layout} layout, read by its tool`);
  const tensor = mx.fromGguf({ name: 'weight', type: gguf.type, dimensions: [values.length], data: gguf.data });
  checkValues(mx.dequantize(tensor), gguf.values, "gguf's blocks, read by us");
}

/** Here bytes may differ, but only in our favour. */
function checkCorner(corner: string, values: Float32Array, encoded: readonly Encoding[]): void {
  console.log(`${values.length / mx.BLOCK_SIZE} ${corner} blocks:`);
  const errorIn = (block: number, rounded: Float32Array): number => {
    const start = block * mx.BLOCK_SIZE;
    const originals = values.subarray(start, start + mx.BLOCK_SIZE);
    return originals.reduce((sum, value, i) => sum + (at(rounded, start + i) - value) ** 2, 0);
  };
  for (const theirs of encoded) {
    const ours = compare(values, theirs);
    const excused = (block: number): boolean =>
      corner === 'edge'
        ? theirs.scaleRule === 'rceil' && at(ours.scales, block) === at(theirs.scales, block) + 1
        : errorIn(block, ours.values) <= errorIn(block, theirs.values);
    const reason = corner === 'edge' ? 'the peer saturates under rceil' : 'our error is no larger';
    const { length } = ours.differing;
    const count = ours.differing.filter(excused).length;
    check(count === length, `${labelOf(theirs)}: ${length} differ${length > 0 ? `; in ${count} ${reason}` : ''}`);
  }
}

/** The native quantiser has no corners of its own. It keeps MXFP8 only as values, with denormals as zero. */
function checkNative(values: Float32Array): void {
  console.log(`The native quantiser, on all ${values.length} of those values:`);
  for (const { mxfp4, mxfp8, isa, scaleRule } of nativeEncodings(values)) {
    const { length } = compare(values, { format: 'mxfp4', scaleRule, ...mxfp4 }).differing;
    check(length === 0, `mxfp4 ${scaleRule}, ${isa}: the bytes of ${length} blocks differ`);
    const rounded = mx.fakeQuantize(values, { format: 'mxfp8', scaleRule });
    checkValues(
      rounded.map((value) => (Math.abs(value) < 2 ** -126 ? 0 : value)),
      mxfp8,
      `mxfp8 ${scaleRule}, ${isa}`,
    );
  }
}

const { fixture } = parseArgs({ options: { fixture: { type: 'boolean' } } }).values;
const ordinary = seededValues(ORDINARY, BLOCKS);
const few = seededValues(ORDINARY, FIXTURE_BLOCKS);
const corners = Object.entries(CORNERS).map(([name, maker]) => ({
  name,
  values: seededValues([maker], CORNER_BLOCKS),
}));
const [forOrdinary, forFew, ...forCorners] = askPeers([ordinary, few, ...corners.map(({ values }) => values)]);

checkOrdinary(ordinary, answerSchema.parse(forOrdinary));
for (const [index, { name, values }] of corners.entries()) {
  checkCorner(name, values, answerSchema.parse(forCorners[index]).encoded);
}
checkNative(Float32Array.from([ordinary, ...corners.map(({ values }) => values)].flatMap((values) => [...values])));
if (fixture) writeFileSync(FIXTURE, `${JSON.stringify({ ...forFew, values: few }, withBase64, 2)}\n`);
