/**
 * Checks a model that reads images against transformers in f32, from the same PNG files and from the same pixels: as it
 * comes, and as exported after training on a conversation with a tool's image. `npm run vision:parity -- [--model NAME]`
 */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { encodeConversation, loadChatFormat, saveChatFormat } from '@temperkit/chat';
import {
  at,
  createRandom,
  fromParts,
  type Image,
  imagesOf,
  type Message,
  maskedPositions,
  partsOf,
  type ToolSpec,
} from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { visualTasks, zoomTool } from '@temperkit/environments';
import {
  imageBytes,
  imageFromFile,
  imageFromPixels,
  pixelsOf,
  readImageProcessor,
  resize,
  tilesOf,
} from '@temperkit/images';
import { sftRow } from '@temperkit/rl';
import { z } from 'zod';
import { pythonWith, VISION } from '../peers.ts';
import { inPython, largestGap, TOLERANCE } from './compare.ts';

const FROM_FILES = 2e-2;
const REPLY =
  'It shows coloured shapes on a plain ground, and the tallest of them reaches 40 on the scale at the left.';

const { values } = parseArgs({
  options: { model: { type: 'string', default: 'HuggingFaceTB/SmolVLM-256M-Instruct' } },
});
const python = pythonWith(VISION);
process.chdir(process.env.INIT_CWD ?? '.');
const runtime = createRuntime();
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-parity-'));

interface Case {
  name: string;
  directory: string;
  messages: Message[];
  tools?: ToolSpec[];
  /** By default as each side reads it from the folder. */
  split?: boolean;
}

async function saved(image: Image): Promise<Image> {
  const file = join(scratch, `${image.hash}.png`);
  await writeFile(file, await imageBytes(image));
  return imageFromFile(file);
}

/** Blotches with grain, which have every frequency, as a photo does. */
async function photo(width: number, height: number): Promise<Image> {
  const random = createRandom(0);
  const { data } = resize(
    { width: 9, height: 5, data: new Uint8Array(135).map(() => 30 + 190 * random()) },
    { width, height },
  );
  return imageFromPixels({ width, height, data: data.map((value) => Math.min(255, value + 30 * random())) });
}

async function spanOf({ directory, messages, tools, split }: Case) {
  const turns = messages.map((turn, i) =>
    turn.role === 'assistant' && i < messages.length - 1 ? { ...turn, weight: 0 as const } : turn,
  );
  return at(encodeConversation(await loadChatFormat(directory, { splitImages: split }), turns, { tools }), 0);
}

async function compare(given: Case): Promise<void> {
  const { name, directory, messages, tools, split = null } = given;
  const span = await spanOf(given);
  const model = await runtime.open({ base: directory });
  const ours = await model.score({ ...span, positions: maskedPositions(span.mask) }).finally(() => model.close());

  const [processor, tiles] = [readImageProcessor(directory), join(scratch, 'tiles')];
  if (!processor) throw new Error(`${directory} reads no images`);
  const images = await Promise.all(messages.flatMap(imagesOf).map(pixelsOf));
  await writeFile(
    tiles,
    images.flatMap((pixels) => tilesOf(pixels, processor, { split: split ?? false }).map(({ data }) => data)),
  );
  const wire = messages.map((message) => ({
    ...message,
    images: undefined,
    content: partsOf(message).map((part) =>
      typeof part === 'string' ? { type: 'text', text: part } : { type: 'image', path: part.source },
    ),
  }));
  const numbers = z.array(z.number());
  const [theirs] = z
    .tuple([z.object({ tokens: numbers, fromFiles: numbers, fromPixels: numbers, pixelGap: z.number() })])
    .parse(inPython(python, 'vision.py', [{ directory, messages: wire, tools, split, tiles }]));

  const hasSameIds = String(theirs.tokens) === String(span.tokens);
  const [files, pixels] = [largestGap(ours, theirs.fromFiles), largestGap(ours, theirs.fromPixels)];
  const isOk = hasSameIds && files <= FROM_FILES && pixels <= TOLERANCE;
  const ids = `${span.tokens.length} ids ${hasSameIds ? 'equal' : 'DIFFER'}`;
  console.log(
    `${isOk ? 'ok  ' : 'FAIL'}  ${files.toExponential(1)}  ${pixels.toExponential(1)}  ${theirs.pixelGap}  ${name} (${ids})`,
  );
  if (!isOk) process.exitCode = 1;
}

/** Trains LoRA on the case, and exports it. The export must score as the trained model did. */
async function exported(given: Case): Promise<string> {
  const [span, directory] = [await spanOf(given), join(scratch, 'export')];
  const request = { ...span, positions: maskedPositions(span.mask) };
  const model = await runtime.open({ base: given.directory, train: { lora: { rank: 4 } } });
  const before = await model.score(request);
  for (let step = 0; step < 3; step++) {
    await model.learner?.accumulate([sftRow(span)]);
    await model.learner?.step({ learningRate: 1e-3 });
  }
  const [after, checkpoint] = [
    await model.score(request),
    await model.learner?.save({ directory: join(scratch, 'checkpoint') }),
  ];
  await model.close();
  if (!(largestGap(before, after) > 10 * FROM_FILES)) throw new Error('training changed too little');
  await runtime.export({ base: given.directory, checkpoint, directory });
  await saveChatFormat(given.directory, directory, {});
  const copy = await runtime.open({ base: directory });
  const gap = largestGap(after, await copy.score(request).finally(() => copy.close()));
  if (!(gap <= TOLERANCE)) throw new Error(`the export is ${gap} from the trained model`);
  return directory;
}

try {
  const { directory } = await runtime.describe(values.model);
  const [task] = await visualTasks({ count: 1, kinds: ['bars'] });
  const chart = await saved(at(task?.messages.flatMap(imagesOf) ?? [], 0));
  const [wide, tall] = [await saved(await photo(1203, 431)), await saved(await photo(97, 611))];
  const user = (...parts: (string | Image)[]): Message => ({ role: 'user', ...fromParts(parts) });
  const reply: Message = { role: 'assistant', content: REPLY };
  const conversations = {
    'one image': [user(chart, 'Describe it.'), reply],
    'two images': [user(wide, 'What is this?'), { ...reply, content: 'Colours.' }, user('And ', tall, ' here?'), reply],
  };
  console.log(
    `Largest difference in log-probability from the files (limit ${FROM_FILES}), from the pixels (limit ${TOLERANCE}), and in a pixel:`,
  );
  for (const split of [false, true]) {
    for (const [name, messages] of Object.entries(conversations)) {
      await compare({ name: `${name}, ${split ? 'split' : 'whole'}`, directory, messages, split });
    }
  }

  const tool = zoomTool([chart]);
  const call = { id: 'call_1', type: 'function', function: { name: 'zoom', arguments: '{"x":20,"y":50}' } } as const;
  const detail = await saved(at(imagesOf(Object(await tool.run({ x: 20, y: 50 }, {}))), 0));
  const messages: Message[] = [
    user(chart, 'Describe it.'),
    { role: 'assistant', content: '', tool_calls: [call] },
    { role: 'tool', tool_call_id: call.id, content: '', images: [detail] },
    reply,
  ];
  const zoomed = { name: "the export, with a tool's image", directory, messages, tools: [tool.spec] };
  await compare({ ...zoomed, directory: await exported(zoomed) });
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true });
}
