/** Smooth shapes and digits. It needs no fonts, and only arithmetic that IEEE 754 fixes, so a seed draws alike everywhere. */
import { at } from '@temperkit/core';
import type { Pixels } from '@temperkit/images';

export type Color = readonly [red: number, green: number, blue: number];
type Point = readonly [x: number, y: number];

export const BLACK: Color = [0, 0, 0];
export const COLORS = {
  red: [230, 70, 60],
  green: [70, 180, 90],
  blue: [80, 140, 240],
  yellow: [245, 210, 50],
  purple: [170, 100, 210],
} as const satisfies Record<string, Color>;

/** Each digit's strokes, as the x and y of each point on a grid 4 wide and 8 high. */
const DIGITS = [
  '10 30 41 47 38 18 07 01 10',
  '12 20 28, 18 38',
  '01 10 30 41 43 08 48',
  '01 10 30 41 43 34 24, 34 45 47 38 18 07',
  '38 30 05 45',
  '40 00 04 13 33 44 47 38 18 07',
  '41 30 10 01 07 18 38 47 45 34 14 05',
  '00 40 18',
  '14 03 01 10 30 41 43 34 14 05 07 18 38 47 45 34',
  '43 34 14 03 01 10 30 41 47 38 18 07',
].map((digit) =>
  digit.split(', ').map((stroke) => stroke.split(' ').map((xy): Point => [Number(xy[0]), Number(xy[1])])),
);

const clamp = (value: number): number => Math.max(0, Math.min(1, value));
const overlap = (pixel: number, from: number, to: number): number =>
  clamp(Math.min(pixel + 1, to) - Math.max(pixel, from));

export class Canvas implements Pixels {
  readonly data: Uint8Array;
  readonly width: number;
  readonly height: number;

  /** White, and square. */
  constructor(side: number) {
    this.width = side;
    this.height = side;
    this.data = new Uint8Array(3 * side * side).fill(255);
  }

  rectangle(left: number, top: number, width: number, height: number, color: Color): void {
    const [right, bottom] = [left + width, top + height];
    this.#paint([left, top], [right, bottom], color, (x, y) => overlap(x, left, right) * overlap(y, top, bottom));
  }

  /** The line is centred on the square's edge. */
  square(left: number, top: number, side: number, line: number, color: Color): void {
    const [x, y] = [left - line / 2, top - line / 2];
    for (const offset of [0, side]) {
      this.rectangle(x, y + offset, side + line, line, color);
      this.rectangle(x + offset, y, line, side + line, color);
    }
  }

  /** With round ends, so a line from a point to itself is a disc. */
  line([x0, y0]: Point, [x1, y1]: Point, width: number, color: Color): void {
    const [dx, dy, radius] = [x1 - x0, y1 - y0, width / 2];
    const from: Point = [Math.min(x0, x1) - radius - 1, Math.min(y0, y1) - radius - 1];
    this.#paint(from, [Math.max(x0, x1) + radius + 1, Math.max(y0, y1) + radius + 1], color, (x, y) => {
      const [u, v] = [x + 0.5 - x0, y + 0.5 - y0];
      const along = clamp((u * dx + v * dy) / (dx * dx + dy * dy || 1));
      const [a, b] = [u - along * dx, v - along * dy];
      return clamp(radius + 0.5 - Math.sqrt(a * a + b * b));
    });
  }

  /** A whole number, centred on a point. */
  number(value: number, [x, y]: Point, height: number): void {
    const digits = [...String(value)].map(Number);
    const unit = height / 8;
    for (const [place, digit] of digits.entries()) {
      const left = x + (6.5 * (place - (digits.length - 1) / 2) - 2) * unit;
      for (const stroke of at(DIGITS, digit)) {
        const points = stroke.map(([u, v]): Point => [left + u * unit, y + (v - 4) * unit]);
        for (let i = 1; i < points.length; i++) this.line(at(points, i - 1), at(points, i), unit, BLACK);
      }
    }
  }

  #paint([left, top]: Point, [right, bottom]: Point, color: Color, cover: (x: number, y: number) => number): void {
    for (let y = Math.max(0, Math.floor(top)); y < Math.min(this.height, bottom); y++) {
      for (let x = Math.max(0, Math.floor(left)); x < Math.min(this.width, right); x++) {
        const [share, start] = [cover(x, y), 3 * (y * this.width + x)];
        for (let channel = 0; channel < 3; channel++) {
          const old = at(this.data, start + channel);
          this.data[start + channel] = Math.round(old + share * (at(color, channel) - old));
        }
      }
    }
  }
}
