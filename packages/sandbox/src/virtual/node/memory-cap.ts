const PAGE_BYTES = 65_536;
const MAX_PAGES = 32_768;
const HEADER_BYTES = 8;
const MEMORY_SECTION = 5;
const HAS_MAXIMUM = 1;

function readLeb128(bytes: Uint8Array, start: number): { value: number; end: number } {
  let value = 0;
  for (let end = start; ; end++) {
    const byte = bytes[end] ?? 0;
    value += (byte & 0x7f) * 128 ** (end - start);
    if (byte < 0x80) return { value, end: end + 1 };
  }
}

const leb128 = (value: number): number[] => (value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...leb128(value >>> 7)]);

/**
 * Gives a WebAssembly module's own memory a maximum.
 *
 * QuickJS's memory limit is only its allocator's bookkeeping. A maximum is enforced by V8, whatever the guest does.
 */
export function withMemoryCap(wasm: Uint8Array, maxBytes: number): Uint8Array<ArrayBuffer> {
  for (let start = HEADER_BYTES; start < wasm.length; ) {
    const { value: size, end: body } = readLeb128(wasm, start + 1);
    if (wasm[start] === MEMORY_SECTION) {
      // The number of memories, which is 1, then flags, then the initial size.
      const initial = readLeb128(wasm, body + 2).value;
      const maximum = Math.max(initial, Math.min(MAX_PAGES, Math.floor(maxBytes / PAGE_BYTES)));
      const section = [1, HAS_MAXIMUM, ...leb128(initial), ...leb128(maximum)];
      const middle = Uint8Array.of(MEMORY_SECTION, section.length, ...section);
      return new Uint8Array(Buffer.concat([wasm.subarray(0, start), middle, wasm.subarray(body + size)]));
    }
    start = body + size;
  }
  throw new Error('The WebAssembly module defines no memory.');
}
