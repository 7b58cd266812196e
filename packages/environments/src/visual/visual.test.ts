import { createRandom, imagesOf } from '@temperkit/core';
import { imageFromPixels, pixelsOf } from '@temperkit/images';
import { expect, it } from 'vitest';
import { runAgent } from '../episode/episode.ts';
import { ENVIRONMENTS } from '../registry.ts';
import { call, scriptedAgent } from '../testing/index.ts';
import { Canvas, COLORS } from './canvas.ts';
import { PUZZLES } from './puzzles.ts';
import { visualEnvironment, visualTasks } from './visual.ts';
import { zoomTool } from './zoom.ts';

const SEEDS = [0, 1, 2, 3, 4, 5, 6, 7];
const colorIn = (question, nth = 0) => COLORS[question.match(/red|green|blue|yellow|purple/g)[nth]];

/** The connected stretches of pixels of one colour, each as its count and its bounds. */
function shapesOf({ data, width, height }, color) {
  const left = new Uint8Array(width * height).map(
    (_, i) => data[3 * i] === color[0] && data[3 * i + 1] === color[1] && data[3 * i + 2] === color[2],
  );
  const shapes = [];
  for (let start = left.indexOf(1); start >= 0; start = left.indexOf(1, start)) {
    const found = [start];
    left[start] = 0;
    for (const i of found) {
      for (const next of [i - 1, i + 1, i - width, i + width]) if (left[next]) left[found[found.push(next) - 1]] = 0;
    }
    shapes.push({
      pixels: found.length,
      rows: Math.floor(found.reduce((a, b) => Math.max(a, b)) / width) - Math.floor(start / width) + 1,
    });
  }
  return shapes;
}

it('draws as many squares and circles as its answer says, and bars as tall', () => {
  for (const seed of SEEDS) {
    const [squares, circles, bars] = ['squares', 'circles', 'bars'].map((kind) => PUZZLES[kind](createRandom(seed)));
    expect(shapesOf(squares.canvas, [0, 0, 0])).toHaveLength(squares.answer);
    expect(shapesOf(circles.canvas, colorIn(circles.question))).toHaveLength(circles.answer);
    const ticks = (nth) => shapesOf(bars.canvas, colorIn(bars.question, nth))[0].rows / 54;
    const read = ticks(0) - (bars.question.includes('minus') ? ticks(1) : 0);
    expect([1, 2, 5, 10].map((step) => step * read)).toContain(bars.answer);
  }
});

it('gives the same tasks for a seed on every machine, through the registry too', async () => {
  const tasks = await visualTasks({ count: 4, seed: 7 });
  expect(
    tasks.map(({ metadata, messages }) => `${metadata.kind} ${messages[0].images[0].hash.slice(0, 8)}`),
  ).toMatchInlineSnapshot(`
    [
      "squares 46f4c5a5",
      "circles e7a6340f",
      "bars 9736a96c",
      "cards 1ec680b2",
    ]
  `);
  expect(await ENVIRONMENTS.visual.generate({ count: 1, seed: 7, settings: { kinds: ['squares'] } })).toEqual(
    tasks.slice(0, 1),
  );
});

it("shows a zoom's result as an image in the next turn, and grades the answer", async () => {
  const [task] = await visualTasks({ count: 1, kinds: ['cards'] });
  const environment = visualEnvironment();
  const attempt = (answer) =>
    runAgent({
      environment,
      task,
      model: scriptedAgent(function* () {
        yield call('zoom', task.metadata.detail);
        yield call('zoom', { x: 500, y: 0 });
        return answer;
      }),
    });
  const attempts = [await attempt(task.answer), await attempt('100')];
  expect(await environment.grade(task, attempts)).toEqual([1, 0]);
  const [zoomed, refused] = attempts[0].messages.filter(({ role }) => role === 'tool');
  const view = await pixelsOf(imagesOf(zoomed)[0]);
  expect([view.width, shapesOf(view, colorIn(task.messages[0].content))[0].pixels > 0.9 * 256 ** 2]).toEqual([
    256,
    true,
  ]);
  expect([refused.content, refused.images]).toEqual([expect.stringContaining('"x": Too big'), undefined]);
  expect(() => environment.check({ ...task, messages: [{ role: 'user', content: '?' }] })).toThrow('has no image');
  expect(visualEnvironment({ zoom: false }).tools).toBeUndefined();
});

it('keeps the view within the image that it is asked for', async () => {
  const canvas = new Canvas(8);
  canvas.rectangle(6, 0, 2, 2, COLORS.red);
  const tool = zoomTool([await imageFromPixels(new Canvas(8)), await imageFromPixels(canvas)]);
  const { images } = await tool.run({ x: 100, y: 0, factor: 4, image: 2 }, {});
  expect([...(await pixelsOf(images[0])).data]).toEqual(Array(4).fill(COLORS.red).flat());
});
