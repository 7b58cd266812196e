/**
 * Lanczos resampling in the fixed-point arithmetic of torchvision, so that a model reads the very pixels here that it
 * reads in transformers. sharp cannot stand in: it enlarges with a cubic.
 */
import type { Pixels } from './decode.ts';

const LOBES = 3;

const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));
const lanczos = (x: number): number => (x >= -LOBES && x < LOBES ? sinc(x) * sinc(x / LOBES) : 0);

/** One output's first input, and the weights from there on. */
interface Filter {
  first: number;
  weights: Int32Array;
  /** Whether the rounded weights add up to so nearly 1 that equal inputs give that same value. */
  keepsFlat: boolean;
}

/** The weights are whole numbers over 2^bits. */
function filtersOf(inputs: number, outputs: number): { filters: Filter[]; bits: number } {
  const scale = inputs / outputs;
  const stretch = Math.max(scale, 1);
  const exact = Array.from({ length: outputs }, (_, output) => {
    const center = scale * (output + 0.5);
    const first = Math.max(0, Math.trunc(center - LOBES * stretch + 0.5));
    const end = Math.min(inputs, Math.trunc(center + LOBES * stretch + 0.5));
    const weights = Array.from({ length: end - first }, (_, i) => lanczos((first + i - center + 0.5) / stretch));
    const total = weights.reduce((sum, weight) => sum + weight);
    return { first, weights: weights.map((weight) => weight / total) };
  });
  const largest = exact.reduce((most, { weights }) => weights.reduce((a, b) => Math.max(a, b), most), 0);
  // As many as let every weight fit in 16.
  let bits = 0;
  while (bits < 22 && Math.round(largest * 2 ** (bits + 1)) < 2 ** 15) bits++;
  const whole = (weight: number): number => Math.sign(weight) * Math.round(Math.abs(weight) * 2 ** bits);
  const filters = exact.map(({ first, weights: exact }): Filter => {
    const weights = Int32Array.from(exact, whole);
    const error = weights.reduce((sum, weight) => sum + weight) - 2 ** bits;
    return { first, weights, keepsFlat: 255 * Math.abs(error) < 2 ** (bits - 1) };
  });
  return { filters, bits };
}

/** A pixel as one number, with red in its lowest byte. */
interface Packed {
  words: Int32Array;
  width: number;
  height: number;
}

/** Lines are written this many at a time, so that both the reads and the transposed writes stay in the cache. */
const BAND = 16;

const level = (value: number): number => Math.max(0, Math.min(255, value));

function filtered(words: Int32Array, start: number, weights: Int32Array, bits: number): number {
  let red = 1 << (bits - 1);
  let green = red;
  let blue = red;
  for (let i = 0; i < weights.length; i++) {
    const weight = weights[i] as number;
    const word = words[start + i] as number;
    red = (red + Math.imul(weight, word & 255)) | 0;
    green = (green + Math.imul(weight, (word >> 8) & 255)) | 0;
    blue = (blue + Math.imul(weight, word >> 16)) | 0;
  }
  return level(red >> bits) | (level(green >> bits) << 8) | (level(blue >> bits) << 16);
}

/** Gives each row a new length, and writes it as a column. Done twice, that resizes both ways. */
function resampleTransposed({ words, width, height }: Packed, length: number): Packed {
  const { filters, bits } = filtersOf(width, length);
  const out = new Int32Array(length * height);
  // Charts and screenshots are mostly flat. For each pixel of a band, how many from it on are the same.
  const runs = new Int32Array(BAND * width);
  for (let top = 0; top < height; top += BAND) {
    const [rows, origin] = [Math.min(BAND, height - top), top * width];
    for (let i = rows * width - 1, run = 0; i >= 0; i--) {
      run = words[origin + i] === words[origin + i + 1] ? run + 1 : 1;
      runs[i] = run;
    }
    for (let x = 0; x < length; x++) {
      const { first, weights, keepsFlat } = filters[x] as Filter;
      for (let row = 0, start = first; row < rows; row++, start += width) {
        const isFlat = keepsFlat && (runs[start] as number) >= weights.length;
        out[x * height + top + row] = isFlat
          ? (words[origin + start] as number)
          : filtered(words, origin + start, weights, bits);
      }
    }
  }
  return { words: out, width: height, height: length };
}

function pack({ data, width, height }: Pixels): Packed {
  const words = new Int32Array(width * height);
  for (let i = 0; i < words.length; i++) {
    words[i] = (data[3 * i] as number) | ((data[3 * i + 1] as number) << 8) | ((data[3 * i + 2] as number) << 16);
  }
  return { words, width, height };
}

function unpack({ words, width, height }: Packed): Pixels {
  const data = new Uint8Array(3 * words.length);
  for (let i = 0; i < words.length; i++) {
    const word = words[i] as number;
    data[3 * i] = word;
    data[3 * i + 1] = word >> 8;
    data[3 * i + 2] = word >> 16;
  }
  return { data, width, height };
}

export type Size = Pick<Pixels, 'width' | 'height'>;

/** To each of the sizes in turn. */
export function resize(pixels: Pixels, ...sizes: Size[]): Pixels {
  const step = (from: Packed, { width, height }: Size): Packed =>
    from.width === width && from.height === height ? from : resampleTransposed(resampleTransposed(from, width), height);
  return unpack(sizes.reduce(step, pack(pixels)));
}
