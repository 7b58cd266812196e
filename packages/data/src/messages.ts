import { type AssistantMessage, InputError, type Message } from '@temperkit/core';
import { z } from 'zod';

const SPEAKERS = new Map<string, Message['role']>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['gpt', 'assistant'],
  ['model', 'assistant'],
  ['tool', 'tool'],
]);

const optionalText = z.string().nullish();
const textPart = z.object({ type: z.enum(['text', 'input_text', 'output_text']), text: z.string() });
const content = z
  .union(
    [z.string(), z.number(), z.array(textPart)],
    'expected text, or a list of text parts (images are not supported)',
  )
  .transform((value) => (Array.isArray(value) ? value.map(({ text }) => text).join('') : String(value)))
  .nullish();
const toolArguments = z.union([z.string(), z.record(z.string(), z.unknown()).transform((v) => JSON.stringify(v))]);

/** OpenAI's shape, and ShareGPT's `from` and `value`. Parquet writes `null` for every field that a turn lacks. */
const turnSchema = z.object({
  role: optionalText,
  from: optionalText,
  content,
  value: content,
  name: optionalText,
  reasoning_content: optionalText,
  reasoning: optionalText,
  thinking: optionalText,
  tool_call_id: optionalText,
  tool_calls: z
    .array(z.object({ id: optionalText, function: z.object({ name: z.string(), arguments: toolArguments.nullish() }) }))
    .nullish(),
  function_call: z.null('write this as tool_calls').optional(),
  weight: z.literal(1, 'every assistant turn is trained, so only a weight of 1 is supported').nullish(),
});

/** An assistant's turn. Thinking that opens the text in `<think>` tags moves to its own field. */
export function assistantMessage(text: string, thinking?: string | null): AssistantMessage {
  const [tagged = '', inner] = thinking ? [] : (/^\s*<think>(.*?)<\/think>\s*/s.exec(text) ?? []);
  const reasoning = thinking || inner?.trim();
  return { role: 'assistant', content: text.slice(tagged.length), ...(reasoning && { reasoning_content: reasoning }) };
}

function toMessage(value: unknown, index: number, unused: Set<string>): Message {
  const where = `message ${index + 1}`;
  const parsed = turnSchema.safeParse(value);
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) => `${[where, ...path].join(', ')}: ${message}`);
    throw new InputError(`${problems.join('; ')}.`);
  }
  const turn = parsed.data;
  for (const [key, held] of Object.entries(value ?? {})) if (held !== null && !(key in turn)) unused.add(key);
  const speaker = turn.role ?? turn.from;
  const role = SPEAKERS.get(speaker?.trim().toLowerCase() ?? '');
  if (!role) {
    const found = speaker ? `the role "${speaker}"` : 'no role';
    throw new InputError(`${where} has ${found}. Use system, user, assistant or tool.`);
  }
  if (turn.content === undefined && turn.value === undefined && !turn.tool_calls?.length) {
    throw new InputError(`${where} has no "content". Put its text there.`);
  }
  const text = turn.content ?? turn.value ?? '';
  const name = turn.name ? { name: turn.name } : {};
  if (role === 'tool')
    return { role, content: text, ...name, ...(turn.tool_call_id && { tool_call_id: turn.tool_call_id }) };
  if (role !== 'assistant') return { role, content: text, ...name };
  const calls = (turn.tool_calls ?? []).map(({ id, function: call }, position) => ({
    id: id ?? `call_${index}_${position}`,
    type: 'function' as const,
    function: { name: call.name, arguments: call.arguments ?? '{}' },
  }));
  const message = assistantMessage(text, turn.reasoning_content ?? turn.reasoning ?? turn.thinking);
  return { ...message, ...name, ...(calls.length > 0 && { tool_calls: calls }) };
}

/** A list of turns, or that list as JSON text, as a table's cell holds it. */
export function toMessages(value: unknown, unused: Set<string>): Message[] {
  let turns = value;
  try {
    if (typeof value === 'string') turns = JSON.parse(value);
  } catch {
    throw new InputError('the messages are text, but not JSON. Save the list as JSON, with double quotes.');
  }
  if (!Array.isArray(turns)) throw new InputError('the messages are not a list. Give a list of { role, content }.');
  return turns.map((turn, index) => toMessage(turn, index, unused));
}
