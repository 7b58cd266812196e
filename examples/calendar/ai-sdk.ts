/**
 * Scores a model as `evaluate.ts` does, but in the AI SDK's own tool loop, through the provider. Needs Node 22.
 *
 *     npx tsx examples/calendar/ai-sdk.ts --model DIR --data FOLDER [--json]
 */
import { parseArgs } from 'node:util';
import { temperkit } from '@temperkit/ai-sdk-provider';
import { createLimiter, InputError, sum, type Task, type Tool, type Trajectory } from '@temperkit/core';
import { generateText, isStepCount, jsonSchema, tool } from 'ai';
import { runScript } from '../run-script.ts';
import environment from './environment.ts';
import { LIMITS } from './scoring.ts';
import { readWorkBench } from './workbench.ts';

const TASKS_AT_ONCE = 32;

function sdkTool({ spec: { function: spec }, run }: Tool) {
  const inputSchema = jsonSchema<Parameters<Tool['run']>[0]>(spec.parameters ?? {});
  return [spec.name, tool({ description: spec.description, inputSchema, execute: (input) => run(input, {}) })] as const;
}

async function attempt(model: string, task: Task): Promise<{ passed: boolean; calls: number }> {
  const world = await environment.open(task, {});
  const [instructions, prompt = ''] = task.messages.map(({ content }) => content);
  const { text, finishReason, steps } = await generateText({
    model: temperkit(model),
    instructions,
    prompt,
    tools: Object.fromEntries(world.tools.map(sdkTool)),
    stopWhen: isStepCount(LIMITS.turns),
    maxOutputTokens: LIMITS.turnTokens,
    temperature: 0,
  });
  // The reward reads the last reply, how the attempt ended, and the calendar.
  const trajectory: Trajectory = {
    messages: [{ role: 'assistant', content: text }],
    stopReason: finishReason === 'stop' ? 'stop' : finishReason === 'length' ? 'length' : 'turns',
    world: await world.snapshot(),
    ...{ spans: [], tokenCounts: { thinking: 0, response: 0, toolArguments: 0 }, effort: null },
  };
  const [reward] = await environment.grade(task, [trajectory]);
  return { passed: reward === 1, calls: steps.flatMap(({ toolResults }) => toolResults).length };
}

runScript(async () => {
  const { model, data, json } = parseArgs({
    options: { model: { type: 'string' }, data: { type: 'string' }, json: { type: 'boolean' } },
  }).values;
  if (!model || !data) throw new InputError('Give --model DIR and --data FOLDER.');
  const inTurn = createLimiter(TASKS_AT_ONCE);
  const attempts = await Promise.all(
    (await readWorkBench(data)).map(({ messages, events, directory, writes }, index) =>
      inTurn(() => attempt(model, { id: String(index), messages, metadata: { events, directory, writes } })),
    ),
  );
  const [passed, total] = [attempts.filter((each) => each.passed).length, attempts.length];
  const calls = sum(attempts.map((each) => each.calls));
  console.log(
    json ? JSON.stringify({ passed, total, calls }) : `Passed ${passed} of ${total}, with ${calls} tool calls.`,
  );
});
