/**
 * MXFP4 as other tools store it. For a weight of shape [..., width], with n = width / 32:
 *
 *   compressed-tensors  NAME_packed [..., width / 2] and NAME_scale [..., n]
 *   gpt-oss             NAME_blocks [..., n, 16] and NAME_scales [..., n]
 *   GGUF                17 bytes per block: the scale, then 16 bytes that pair value j with value j + 16
 *
 * The first two hold the codec's own bytes, which are shared and not copied. No layout rounds anything again.
 */
import { at } from '@temperkit/core';
import { BLOCK_SIZE, checkBlocks, checkShape, listed, placeOf, sizeOf, tensorError } from './blocks.ts';
import type { Quantized } from './codec.ts';
import { NAN_SCALE } from './scales.ts';

export interface Mxfp4Tensor extends Quantized {
  /** Of the unquantised weight, such as `model.layers.0.mlp.up_proj.weight`. */
  name: string;
  /** Of the unquantised weight. */
  shape: readonly number[];
}

/** A U8 tensor of a safetensors file. */
export interface ByteTensor {
  shape: readonly number[];
  data: Uint8Array;
}

export type ByteTensors = Readonly<Record<string, ByteTensor>>;

export interface GgufTensor {
  name: string;
  type: number;
  /** As a GGUF file lists them: the last axis first. */
  dimensions: readonly number[];
  data: Uint8Array;
}

export const GGUF_MXFP4_TYPE = 39;
const BLOCK_BYTES = BLOCK_SIZE / 2;
const GGUF_BLOCK_BYTES = 1 + BLOCK_BYTES;

/** A NaN scale is refused both ways: no stored weight should have one, and ggml would read it as 2¹²⁸. */
function checked(tensor: Mxfp4Tensor): Mxfp4Tensor {
  checkBlocks(tensor.packed, tensor.scales, 4, tensor);
  const block = tensor.scales.indexOf(NAN_SCALE);
  if (block < 0) return tensor;
  throw tensorError(tensor, `has a NaN scale (byte 255) for the block at ${placeOf(block * BLOCK_SIZE, tensor)}.`);
}

function checkBytes(name: string, data: Uint8Array, needed: number, shape: readonly number[]): void {
  if (data.length === needed) return;
  const cause = data.length < needed ? 'The file is cut off' : 'It is in another format';
  throw tensorError({ name }, `has ${data.length} bytes, but its shape ${listed(shape)} needs ${needed}. ${cause}.`);
}

/** The shape with its last axis multiplied. */
const widened = (shape: readonly number[], factor: number): number[] =>
  shape.map((length, axis) => (axis === shape.length - 1 ? length * factor : length));

/** A layout of two tensors: their suffixes, and the shape of the codes from that of the scales. */
interface Pair {
  codes: string;
  scales: string;
  codesShape(scalesShape: readonly number[]): number[];
}

const COMPRESSED_TENSORS: Pair = {
  codes: '_packed',
  scales: '_scale',
  codesShape: (shape) => widened(shape, BLOCK_BYTES),
};

const gptOss = (separator: string): Pair => ({
  codes: `${separator}blocks`,
  scales: `${separator}scales`,
  codesShape: (shape) => [...shape, BLOCK_BYTES],
});

function writePair(tensor: Mxfp4Tensor, pair: Pair): ByteTensors {
  const { name, shape, packed, scales } = checked(tensor);
  const scalesShape = widened(shape, 1 / BLOCK_SIZE);
  return {
    [name + pair.codes]: { shape: pair.codesShape(scalesShape), data: packed },
    [name + pair.scales]: { shape: scalesShape, data: scales },
  };
}

function readPair(name: string, tensors: ByteTensors, pair: Pair): Mxfp4Tensor {
  const read = (suffix: string): ByteTensor => {
    const part = tensors[name + suffix];
    if (!part) throw tensorError({ name }, `has no "${name + suffix}". It is unquantised, or in another shard.`);
    checkBytes(name + suffix, part.data, sizeOf(part.shape), part.shape);
    return part;
  };
  const [codes, scales] = [read(pair.codes), read(pair.scales)];
  const [found, needed] = [listed(codes.shape), listed(pair.codesShape(scales.shape))];
  if (found !== needed) {
    const cause = `In MXFP4 those scales go with codes of shape ${needed}`;
    throw tensorError({ name }, `has codes of shape ${found} and scales of shape ${listed(scales.shape)}. ${cause}.`);
  }
  return checked({ name, shape: widened(scales.shape, BLOCK_SIZE), packed: codes.data, scales: scales.data });
}

/** The two tensors of the format `mxfp4-pack-quantized`, by name. */
export function toCompressedTensors(tensor: Mxfp4Tensor): ByteTensors {
  return writePair(tensor, COMPRESSED_TENSORS);
}

export function fromCompressedTensors(name: string, tensors: ByteTensors): Mxfp4Tensor {
  return readPair(name, tensors, COMPRESSED_TENSORS);
}

/** transformers names the parts `NAME_blocks` and `NAME_scales`. OpenAI's own checkpoints have a `.` for the `_`. */
export function toGptOss(tensor: Mxfp4Tensor, { separator = '_' }: { separator?: '_' | '.' } = {}): ByteTensors {
  return writePair(tensor, gptOss(separator));
}

/** Reads either spelling. */
export function fromGptOss(name: string, tensors: ByteTensors): Mxfp4Tensor {
  return readPair(name, tensors, gptOss(`${name}.blocks` in tensors ? '.' : '_'));
}

export function toGguf(tensor: Mxfp4Tensor): GgufTensor {
  const { name, shape, packed, scales } = checked(tensor);
  const data = new Uint8Array(scales.length * GGUF_BLOCK_BYTES);
  for (let block = 0; block < scales.length; block++) {
    const [from, to] = [block * BLOCK_BYTES, block * GGUF_BLOCK_BYTES];
    data[to] = at(scales, block);
    for (let j = 0; j < BLOCK_BYTES / 2; j++) {
      const [front, back] = [at(packed, from + j), at(packed, from + BLOCK_BYTES / 2 + j)];
      data[to + 1 + 2 * j] = (front & 0xf) | (back << 4);
      data[to + 2 + 2 * j] = (front >> 4) | (back & 0xf0);
    }
  }
  return { name, type: GGUF_MXFP4_TYPE, dimensions: shape.toReversed(), data };
}

export function fromGguf({ name, type, dimensions, data }: GgufTensor): Mxfp4Tensor {
  if (type !== GGUF_MXFP4_TYPE) throw tensorError({ name }, `has GGUF type ${type}. MXFP4 is ${GGUF_MXFP4_TYPE}.`);
  const shape = dimensions.toReversed();
  checkShape(sizeOf(shape), { name, shape });
  const blocks = sizeOf(shape) / BLOCK_SIZE;
  checkBytes(name, data, blocks * GGUF_BLOCK_BYTES, shape);
  const packed = new Uint8Array(blocks * BLOCK_BYTES);
  const scales = new Uint8Array(blocks);
  for (let block = 0; block < blocks; block++) {
    const [from, to] = [block * GGUF_BLOCK_BYTES, block * BLOCK_BYTES];
    scales[block] = at(data, from);
    for (let j = 0; j < BLOCK_BYTES / 2; j++) {
      const [even, odd] = [at(data, from + 1 + 2 * j), at(data, from + 2 + 2 * j)];
      packed[to + j] = (even & 0xf) | (odd << 4);
      packed[to + BLOCK_BYTES / 2 + j] = (even >> 4) | (odd & 0xf0);
    }
  }
  return checked({ name, shape, packed, scales });
}
