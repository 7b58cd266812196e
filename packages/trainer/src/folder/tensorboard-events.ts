/** TensorBoard's event files: `Event` protocol buffers, each framed as a TFRecord. */
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import crc32c from 'crc-32/crc32c.js';

/** Field numbers, from TensorFlow's event.proto and summary.proto. */
const EVENT = { wallTime: 1, step: 2, fileVersion: 3, summary: 5 };
const SUMMARY = { value: 1 };
const VALUE = { tag: 1, simpleValue: 2 };

function maskedChecksum(bytes: Uint8Array): Buffer {
  const crc = crc32c.buf(bytes);
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32LE((((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0);
  return checksum;
}

function framed(event: BinaryWriter): Buffer {
  const data = event.finish();
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(data.length));
  return Buffer.concat([length, maskedChecksum(length), data, maskedChecksum(data)]);
}

const eventAt = (seconds: number): BinaryWriter =>
  new BinaryWriter().tag(EVENT.wallTime, WireType.Bit64).double(seconds);

/** What a file opens with. Times are in seconds since 1970. */
export const headerEvent = (seconds: number): Buffer =>
  framed(eventAt(seconds).tag(EVENT.fileVersion, WireType.LengthDelimited).string('brain.Event:2'));

export function scalarsEvent(seconds: number, step: number, scalars: Iterable<readonly [string, number]>): Buffer {
  const event = eventAt(seconds).tag(EVENT.step, WireType.Varint).int64(step);
  event.tag(EVENT.summary, WireType.LengthDelimited).fork();
  for (const [tag, value] of scalars) {
    event.tag(SUMMARY.value, WireType.LengthDelimited).fork();
    event.tag(VALUE.tag, WireType.LengthDelimited).string(tag);
    // The writer refuses a double beyond a float's range, and rounding makes that infinite.
    event.tag(VALUE.simpleValue, WireType.Bit32).float(Math.fround(value)).join();
  }
  return framed(event.join());
}
