/** Pictures with a question whose answer is a number that the drawing fixes. */
import { at, type Json, pick, type Random, randomInt, shuffled } from '@temperkit/core';
import { BLACK, Canvas, COLORS } from './canvas.ts';

export interface Puzzle {
  canvas: Canvas;
  question: string;
  answer: number;
  /** Further columns of its task. */
  metadata?: { [key: string]: Json };
}

const between = (random: Random, least: number, most: number): number => least + random() * (most - least);
const someColors = (random: Random, count: number) => shuffled(Object.entries(COLORS), random).slice(0, count);

/** The sides of nested squares, outermost first. Where one shrinks, so does the room between it and the next. */
function nestedSides(random: Random, count: number, line: number): number[] {
  for (;;) {
    const [ratio, margin, size] = [between(random, 0.6, 0.85), between(random, 0, 35), random()];
    const sides = [150 + 700 * size * size];
    while (sides.length < count)
      sides.push(at(sides, sides.length - 1) * (ratio + between(random, -0.03, 0.03)) - margin);
    if (sides.every((side, i) => side - (sides[i + 1] ?? -line) > 2 * line + 6)) return sides;
  }
}

function squares(random: Random): Puzzle {
  const canvas = new Canvas(1000);
  const [count, line] = [randomInt(random, 2, 5), between(random, 3, 12)];
  let [left, top, room] = [20, 20, 960];
  for (const side of nestedSides(random, count, line)) {
    [left, top] = [left + random() * (room - side), top + random() * (room - side)];
    canvas.square(left, top, side, line, BLACK);
    // No two lines touch.
    [left, top, room] = [left + line + 2, top + line + 2, side - 2 * (line + 2)];
  }
  const question = pick(['How many squares are there?', 'Count the squares.', 'How many squares do you see?'], random);
  return { canvas, question, answer: count };
}

function circles(random: Random): Puzzle {
  const canvas = new Canvas(512);
  const colors = someColors(random, 3);
  const cells = shuffled([...Array(16).keys()], random).slice(0, randomInt(random, 3, 10));
  const drawn = cells.map((cell) => {
    const [name, color] = pick(colors, random);
    const place = (index: number): number => 64 + 128 * index + between(random, -20, 20);
    const center = [place(cell % 4), place(Math.floor(cell / 4))] as const;
    canvas.line(center, center, between(random, 40, 80), color);
    return name;
  });
  const [asked] = at(colors, 0);
  const answer = drawn.filter((name) => name === asked).length;
  return { canvas, question: `How many ${asked} circles are there?`, answer };
}

function bars(random: Random): Puzzle {
  const canvas = new Canvas(512);
  const step = pick([1, 2, 5, 10], random);
  const bars = someColors(random, randomInt(random, 3, 5)).map(([name, color]) => ({
    name,
    color,
    ticks: randomInt(random, 1, 8),
  }));
  const [left, bottom, rise] = [70, 470, 54];
  for (let tick = 0; tick <= 8; tick++) {
    canvas.rectangle(left, bottom - tick * rise - 0.5, 420, 1, [190, 190, 190]);
    canvas.number(tick * step, [left - 30, bottom - tick * rise], 20);
  }
  const slot = 420 / bars.length;
  for (const [index, { color, ticks }] of bars.entries()) {
    canvas.rectangle(left + (index + 0.2) * slot, bottom - ticks * rise, 0.6 * slot, ticks * rise, color);
  }
  const [a, b] = shuffled(bars, random)
    .slice(0, 2)
    .sort((one, other) => other.ticks - one.ticks);
  if (!a || !b || random() < 0.5) {
    const { name, ticks } = pick(bars, random);
    return { canvas, question: `What is the value of the ${name} bar?`, answer: ticks * step };
  }
  return { canvas, question: `What is the ${a.name} bar minus the ${b.name} bar?`, answer: (a.ticks - b.ticks) * step };
}

/** In a tile of 512 pixels the cards are plain to see, and their digits under 3 pixels high. */
function cards(random: Random): Puzzle {
  const side = 2048;
  const canvas = new Canvas(side);
  const cells = shuffled([...Array(9).keys()], random);
  const drawn = someColors(random, 3).map(([name, color], index) => {
    const [x, y] = [20 + 30 * (at(cells, index) % 3), 20 + 30 * Math.floor(at(cells, index) / 3)];
    const near = (percent: number): number => ((percent + between(random, -2, 2)) * side) / 100;
    const [left, top, value] = [near(x), near(y), randomInt(random, 10, 99)];
    canvas.rectangle(left - 160, top - 160, 320, 320, color);
    canvas.rectangle(left - 30, top - 20, 60, 40, [255, 255, 255]);
    canvas.number(value, [left, top], 11);
    return { name, value, x, y };
  });
  const { name, value, x, y } = at(drawn, 0);
  return { canvas, question: `What number is on the ${name} card?`, answer: value, metadata: { detail: { x, y } } };
}

export const PUZZLES = { squares, circles, bars, cards };
export type PuzzleKind = keyof typeof PUZZLES;
