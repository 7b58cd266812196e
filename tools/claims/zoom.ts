/** SmolVLM learns to read a number that is too small for one tile: with the zoom tool, and by the same training without it. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { at, imagesOf, jsonLines, type Message, type Task } from '@temperkit/core';
import { visualTasks, zoomTool } from '@temperkit/environments';
import { parseRecipe, runRecipe } from '@temperkit/pipeline';
import { type Claim, transcriptsOf } from './claim.ts';
import { compared, resultOf, stored } from './result.ts';

const BASE = 'HuggingFaceTB/SmolVLM-256M-Instruct';
const MAX_TOKENS = 64;

const third = (percent: number, names: string[]): string => at(names, Math.floor((3 * percent) / 100));

/** A demonstration says where the card is, zooms on it, and answers. Without the tool it only says where, and answers. */
async function demonstration({ messages, answer = '', metadata }: Task, zooms: boolean): Promise<object> {
  const place = Object(metadata?.detail);
  const where = `It is at the ${third(place.y, ['top', 'middle', 'bottom'])} ${third(place.x, ['left', 'center', 'right'])}.`;
  const reply = (content: string): Message => ({ role: 'assistant', content });
  if (!zooms) return { messages: [...messages, reply(`${where}\n${answer}`)] };
  const tool = zoomTool(messages.flatMap(imagesOf));
  const call = { id: 'call_1', type: 'function', function: { name: 'zoom', arguments: JSON.stringify(place) } };
  const result = { role: 'tool', tool_call_id: call.id, ...Object(await tool.run(place, {})) };
  return {
    messages: [...messages, { ...reply(where), tool_calls: [call] }, result, reply(answer)],
    tools: [tool.spec],
  };
}

export const zoom: Claim = async (context) => {
  const { runtime, out, scaled } = context;

  async function scoresOf(name: string, zooms: boolean) {
    const data = join(out, `${name}.jsonl`);
    const rows: object[] = [];
    for (const task of await visualTasks({ count: scaled(400), seed: 1, kinds: ['cards'] })) {
      rows.push(await demonstration(task, zooms));
    }
    await writeFile(data, jsonLines(rows));
    const domains = {
      cards: {
        environment: 'visual',
        options: { zoom: zooms, kinds: ['cards'] },
        generate: { train: scaled(48), test: scaled(100) },
        ...(zooms && { harness: { from: [{ prompt: 'none' }], limits: { turns: 3 } } }),
      },
    };
    const recipe = parseRecipe({
      model: { base: BASE, lora: { rank: 32 } },
      domains,
      sft: { data, epochs: 3, batchSize: 8, learningRate: 5e-4 },
      rollouts: { groups: 6, groupSize: 4, lambda: 0.75, maxTokens: MAX_TOKENS },
      rl: { steps: scaled(6), learningRate: 3e-5 },
      checkpoints: { everySteps: 50, everyMinutes: 0.1 },
      eval: { split: 'none' },
    });
    const run = join(out, name);
    await runRecipe({ recipe, runtime, out: run });
    const transcripts = await transcriptsOf(context, { base: join(run, 'model') }, { domains, maxTokens: MAX_TOKENS });
    return transcripts.map(({ task, reward }) => ({ cluster: task, value: reward ?? 0 }));
  }

  const measured = (name: string, zooms: boolean) => stored(join(out, `${name}.json`), () => scoresOf(name, zooms));
  const [own, control] = [await measured('zoom', true), await measured('no-zoom', false)];
  return resultOf('share of numbers read', [
    ['zoom', compared(own, control)],
    ['no-zoom', compared(control, control)],
  ]);
};
