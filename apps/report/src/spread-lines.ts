import type { FileHandle } from 'node:fs/promises';

const CHUNK_BYTES = 1 << 16;

async function read(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(end - start), position: start });
  return buffer.subarray(0, bytesRead);
}

/** Where the line that holds this byte starts. */
async function lineStart(file: FileHandle, offset: number): Promise<number> {
  for (let end = offset; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const index = (await read(file, start, end)).lastIndexOf('\n');
    if (index >= 0) return start + index + 1;
  }
  return 0;
}

async function lineFrom(file: FileHandle, start: number): Promise<string> {
  const chunks: Buffer[] = [];
  for (let offset = start; ; offset += CHUNK_BYTES) {
    const chunk = await read(file, offset, offset + CHUNK_BYTES);
    const index = chunk.indexOf('\n');
    chunks.push(index < 0 ? chunk : chunk.subarray(0, index));
    if (index >= 0 || chunk.length === 0) return Buffer.concat(chunks).toString();
  }
}

/**
 * Up to `count` whole lines, spread evenly over a file's bytes from its first line to its last.
 *
 * It reads no others, so a log of gigabytes costs no more than a short one. A line that is being written is left out.
 */
export async function spreadLines(file: FileHandle, count: number): Promise<string[]> {
  const whole = await lineStart(file, (await file.stat()).size);
  if (whole === 0) return [];
  const offsets = Array.from({ length: count }, (_, i) => Math.floor((i * (whole - 1)) / Math.max(1, count - 1)));
  const starts = new Set(await Promise.all(offsets.map((offset) => lineStart(file, offset))));
  return Promise.all([...starts].map((start) => lineFrom(file, start)));
}
