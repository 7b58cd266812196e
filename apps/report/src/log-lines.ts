/** Parts of a log that may be of gigabytes, and may be growing. */
import type { FileHandle } from 'node:fs/promises';

const BLOCK_BYTES = 1 << 14;
const SCAN_BYTES = 1 << 20;

export async function bytesOf(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(end - start), position: start });
  return buffer.subarray(0, bytesRead);
}

/** Where the line that holds this byte starts. */
export async function lineStart(file: FileHandle, offset: number): Promise<number> {
  for (let end = offset; end > 0; end -= BLOCK_BYTES) {
    const start = Math.max(0, end - BLOCK_BYTES);
    const index = (await bytesOf(file, start, end)).lastIndexOf('\n');
    if (index >= 0) return start + index + 1;
  }
  return 0;
}

/** Offsets of lines about `bytes` apart, from the first line to the end of the last whole one. */
export async function boundariesOf(file: FileHandle, bytes: number): Promise<number[]> {
  const whole = await lineStart(file, (await file.stat()).size);
  const boundaries = [whole];
  // From the end, so that a long line is walked once. The marks are fixed, so a log that grows keeps its boundaries.
  for (let end = whole; end > 0; boundaries.push(end)) {
    end = await lineStart(file, bytes * Math.floor((end - 1) / bytes));
  }
  return boundaries.reverse();
}

/** The whole lines from `start`, which is where one begins, up to `end`. */
export async function* linesOf(
  file: FileHandle,
  start = 0,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<{ offset: number; bytes: Buffer }> {
  let [offset, pieces]: [number, Buffer[]] = [start, []];
  for (let position = start; position < end; position += SCAN_BYTES) {
    let block = await bytesOf(file, position, Math.min(end, position + SCAN_BYTES));
    if (block.length === 0) return;
    for (let index = block.indexOf('\n'); index >= 0; index = block.indexOf('\n')) {
      const bytes = Buffer.concat([...pieces, block.subarray(0, index)]);
      yield { offset, bytes };
      [offset, pieces, block] = [offset + bytes.length + 1, [], block.subarray(index + 1)];
    }
    pieces.push(block);
  }
}
