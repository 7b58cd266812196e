/**
 * A graph as ONNX's `ModelProto`, whose field numbers are those of onnx.proto.
 *
 * The weights always go into files of their own, a piece at a time, since one message cannot exceed 2 GB.
 */
import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { valuesIn } from '../weights/safetensors.ts';
import type { Attributes, Graph, Node, Port, Tensor } from './graph.ts';

const IR_VERSION = 8;
const OPERATOR_SET = 17;
const PAGE_BYTES = 4096;
const EXTERNAL = 1;
const ATTRIBUTE_TYPES = { integer: 2, integers: 7 };

export const ELEMENTS = {
  float32: { code: 1, bytes: 4 },
  uint8: { code: 2, bytes: 1 },
  int64: { code: 7, bytes: 8 },
};

type Field = number | string | Uint8Array;

/** Fields by number. A list is a repeated field, and bytes may be another message. */
function message(fields: Record<number, Field | readonly Field[]>): Uint8Array {
  const writer = new BinaryWriter();
  for (const [key, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      if (typeof value === 'number') writer.tag(Number(key), WireType.Varint).int64(value);
      else
        writer.tag(Number(key), WireType.LengthDelimited).bytes(typeof value === 'string' ? Buffer.from(value) : value);
    }
  }
  return writer.finish();
}

const encodeAttributes = (attributes: Attributes): Uint8Array[] =>
  Object.entries(attributes).map(([name, value]) =>
    typeof value === 'number'
      ? message({ 1: name, 3: value, 20: ATTRIBUTE_TYPES.integer })
      : message({ 1: name, 8: value, 20: ATTRIBUTE_TYPES.integers }),
  );

const encodeNode = ({ operator, inputs, outputs, attributes }: Node): Uint8Array =>
  message({ 1: inputs, 2: outputs, 3: outputs.slice(0, 1), 4: operator, 5: encodeAttributes(attributes) });

function encodePort({ name, type, shape }: Port): Uint8Array {
  const sizes = shape.map((size) => message(typeof size === 'number' ? { 1: size } : { 2: size }));
  return message({ 1: name, 2: message({ 1: message({ 1: ELEMENTS[type].code, 2: message({ 1: sizes }) }) }) });
}

const headerOf = ({ name, type, shape }: Tensor) => ({ 1: shape, 2: ELEMENTS[type].code, 8: name });

function encodeConstant(tensor: Tensor): Uint8Array {
  const pieces = [...tensor.pieces()].map((piece) => Buffer.from(piece.buffer, piece.byteOffset, piece.byteLength));
  return message({ ...headerOf(tensor), 9: Buffer.concat(pieces) });
}

/** Writes `FILE_data`, `FILE_data_1` and so on, as transformers.js names them. Only a single tensor can exceed `limit`. */
function writeWeights(
  file: string,
  tensors: Iterable<Tensor>,
  limit: number,
): { entries: Uint8Array[]; files: number } {
  const entries: Uint8Array[] = [];
  let [files, offset, path] = [0, 0, ''];
  for (const tensor of tensors) {
    const length = valuesIn(tensor.shape) * ELEMENTS[tensor.type].bytes;
    if (files === 0 || offset + length > limit) {
      path = `${file}_data${files === 0 ? '' : `_${files}`}`;
      [files, offset] = [files + 1, 0];
    } else {
      truncateSync(path, offset);
    }
    for (const piece of tensor.pieces())
      appendFileSync(path, new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength));
    const place = Object.entries({ location: basename(path), offset, length });
    const pairs = place.map(([key, value]) => message({ 1: key, 2: String(value) }));
    entries.push(message({ ...headerOf(tensor), 13: pairs, 14: EXTERNAL }));
    // A runtime can map a tensor that starts on a page.
    offset = Math.ceil((offset + length) / PAGE_BYTES) * PAGE_BYTES;
  }
  return { entries, files };
}

/** Returns the number of files of weights. */
export function writeOnnxFile(file: string, graph: Graph, shardBytes: number): number {
  const { entries, files } = writeWeights(file, graph.weights.values(), shardBytes);
  const body = message({
    1: [...graph.nodes.values()].map(encodeNode),
    2: 'decoder',
    5: [...[...graph.constants.values()].map(encodeConstant), ...entries],
    11: graph.inputs.map(encodePort),
    12: graph.outputs.map(encodePort),
  });
  writeFileSync(file, message({ 1: IR_VERSION, 2: 'temperkit', 7: body, 8: message({ 1: '', 2: OPERATOR_SET }) }));
  return files;
}
