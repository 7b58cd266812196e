/** Turns in the shapes of OpenAI, Anthropic and ShareGPT. Parquet writes `null` for every key that a turn lacks. */
import {
  type AssistantMessage,
  fromParts,
  type Image,
  InputError,
  type Json,
  type Message,
  partsOf,
} from '@temperkit/core';
import { type Parts, readContent } from './content.ts';
import { decoded, isList, isObject, writeJson } from './exact-json.ts';
import { isTrained, LOSS_FLAGS } from './flags.ts';
import { imagesIn } from './image-sources.ts';
import { isMedia, refuseSoundAndVideo } from './media.ts';
import { assistantMessage } from './replies.ts';
import { type Call, readCalls } from './tools.ts';
import type { Fields } from './types.ts';

export interface RowContext {
  /** Whether a `null` in a struct is only a key of another row. */
  isPadded: boolean;
  /** Collects the names that nothing reads. */
  unused: Set<string>;
}

/** A `call` turn's whole text is a tool call, and a `result` turn answers the oldest call that has no answer. */
type Speaker = Message['role'] | 'call' | 'result';

const SPEAKERS: Readonly<Record<Speaker, readonly string[]>> = {
  system: ['system', 'developer'],
  user: ['user', 'human'],
  assistant: ['assistant', 'gpt', 'model', 'chatgpt', 'bot', 'ai'],
  tool: ['tool'],
  call: ['function_call', 'tool_call'],
  result: ['observation', 'function', 'function_response', 'tool_response', 'tool_result', 'ipython'],
};
const SPEAKER_OF = new Map(
  Object.entries(SPEAKERS).flatMap(([speaker, names]) => names.map((name) => [name, speaker as Speaker] as const)),
);

const NO_IMAGES = 'an assistant cannot write an image. Move it to a turn of the user or of a tool.';

const COMMON_KEYS = ['role', 'from', 'content', 'value', 'name', ...LOSS_FLAGS.keys()];
const THINKING_KEYS = ['reasoning_content', 'reasoning', 'thinking'];
const REPLY_KEYS = [...THINKING_KEYS, 'tool_calls', 'function_call'];

/** The keys of an exchange that is written as one object. */
const EXCHANGES = [
  ['user', 'assistant'],
  ['human', 'assistant'],
  ['user', 'bot'],
  ['input', 'output'],
  ['prompt', 'response'],
  ['query', 'response'],
  ['question', 'answer'],
] as const;

/** A turn, or the two turns of an exchange such as Alpaca's `["question", "reply"]`. */
function turnsIn(item: Json): Json[] {
  const exchange = (asked: Json = null, replied: Json = null, others: Fields = {}): Json[] => [
    { role: 'user', content: asked },
    { ...others, role: 'assistant', content: replied },
  ];
  if (isList(item) && item.length === 2) return item.some(isObject) ? [...item] : exchange(item[0], item[1]);
  if (!isObject(item) || item.role || item.from) return [item];
  const keys = EXCHANGES.find((pair) => pair.every((key) => key in item));
  if (!keys) return [item];
  const { [keys[0]]: asked, [keys[1]]: replied, system, ...others } = item;
  return [...(system ? [{ role: 'system', content: system }] : []), ...exchange(asked, replied, others)];
}

function textAt(turn: Fields, key: string): string {
  const value = turn[key] ?? '';
  if (typeof value === 'object') throw new InputError(`"${key}" is not text. Correct it.`);
  return String(value);
}

/** Returns the images among the keys that have no other meaning, and notes the rest as unused. */
function readOtherKeys(turn: Fields, speaker: Speaker, unused: Set<string>): Image[] {
  const images: Image[] = [];
  const own = { assistant: REPLY_KEYS, call: REPLY_KEYS, tool: ['tool_call_id'], result: ['tool_call_id'] };
  const read = speaker === 'system' || speaker === 'user' ? [] : own[speaker];
  for (const [key, value] of Object.entries(turn)) {
    if (COMMON_KEYS.includes(key) || read.includes(key)) continue;
    if (value === null || value === '' || (isList(value) && value.length === 0)) continue;
    if (isMedia(key, value, '')) {
      refuseSoundAndVideo(key, value, 'Remove the row.');
      images.push(...imagesIn(value));
    } else unused.add(key);
  }
  return images;
}

function toReply(turn: Fields, body: Json, speaker: Speaker, index: number, isPadded: boolean): AssistantMessage {
  const isBareCall = speaker === 'call' && typeof body !== 'string';
  const content = readContent(isBareCall ? '' : body, isPadded);
  const thinking = THINKING_KEYS.map((key) => textAt(turn, key)).find(Boolean) ?? content.thinking;
  const { content: text, images } = fromParts(content.parts);
  if (images) throw new InputError(NO_IMAGES);
  const reply = assistantMessage(text, thinking);
  const calls: Call[] = [
    ...(speaker === 'call' ? readCalls(isBareCall ? body : reply.content, isPadded) : content.calls),
    ...readCalls(turn.tool_calls ?? null, isPadded),
    ...readCalls(turn.function_call ?? null, isPadded),
  ];
  const tool_calls = calls.map(({ id, ...call }, position) => ({
    id: id ?? `call_${index}_${position}`,
    type: 'function' as const,
    function: call,
  }));
  const name = textAt(turn, 'name');
  return {
    ...reply,
    ...(speaker === 'call' && { content: '' }),
    ...(name && { name }),
    ...(calls.length > 0 && { tool_calls }),
    ...(!isTrained(turn) && { weight: 0 }),
  };
}

/** A tool may return any JSON, which is not to be taken for a list of parts. */
function resultParts(body: Json, isPadded: boolean): Parts {
  const isPart = (item: Json): boolean => isObject(item) && /text|image|audio|file/.test(String(item.type));
  const isData = isList(body) ? !body.some(isPart) : isObject(body) || typeof body === 'boolean';
  return isData ? [writeJson(body, (_, member) => isPadded && member === null)] : readContent(body, isPadded).parts;
}

function firstUnanswered(messages: readonly Message[]): string | undefined {
  const index = messages.findLastIndex(({ role }) => role !== 'tool');
  const reply = messages[index];
  return reply?.role === 'assistant' ? reply.tool_calls?.[messages.length - index - 1]?.id : undefined;
}

function append(
  messages: Message[],
  turn: Fields,
  speaker: Speaker,
  index: number,
  { isPadded, unused }: RowContext,
): void {
  const images = readOtherKeys(turn, speaker, unused);
  const contentOf = (parts: Parts) => {
    const own = fromParts(parts);
    return fromParts(partsOf({ content: own.content, images: [...images, ...(own.images ?? [])] }));
  };
  const body = turn.content ?? turn.value ?? null;
  const name = textAt(turn, 'name');
  if (speaker === 'assistant' || speaker === 'call') {
    if (images.length > 0) throw new InputError(NO_IMAGES);
    const reply = toReply(turn, body, speaker, index, isPadded);
    const last = messages.at(-1);
    // ShareGPT gives a reply's text and each of its calls a turn of their own.
    if (speaker === 'call' && last?.role === 'assistant' && last.weight === reply.weight && !reply.reasoning_content) {
      last.tool_calls = [...(last.tool_calls ?? []), ...(reply.tool_calls ?? [])];
    } else messages.push(reply);
  } else if (speaker === 'tool' || speaker === 'result') {
    const id = textAt(turn, 'tool_call_id') || (speaker === 'result' && firstUnanswered(messages));
    const content = contentOf(resultParts(body, isPadded));
    messages.push({ role: 'tool', ...content, ...(name && { name }), ...(id && { tool_call_id: id }) });
  } else {
    const { parts, thinking, calls, results } = readContent(body, isPadded);
    if (thinking || calls.length > 0)
      throw new InputError('only an assistant thinks or calls tools. Correct its role.');
    for (const { id, parts } of results)
      messages.push({ role: 'tool', ...fromParts(parts), ...(id && { tool_call_id: id }) });
    const said = contentOf(parts);
    if (said.content || said.images || results.length === 0)
      messages.push({ role: speaker, ...said, ...(name && { name }) });
  }
}

/** A list of turns, or that list as JSON text, as a table's cell holds it. */
export function toMessages(value: Json, context: RowContext): Message[] {
  const list = decoded(value);
  if (list === undefined) {
    throw new InputError('the messages are text, but not JSON. Save the list as JSON, with double quotes.');
  }
  if (!isList(list)) throw new InputError('the messages are not a list. Give a list of { role, content }.');
  const messages: Message[] = [];
  for (const [index, turn] of list.flatMap(turnsIn).entries()) {
    const where = `message ${index + 1}`;
    const role = isObject(turn) ? (turn.role ?? turn.from) : undefined;
    const speaker = typeof role === 'string' && SPEAKER_OF.get(role.trim().toLowerCase().replace('-', '_'));
    if (!isObject(turn) || !speaker) {
      const found = role ? `the role ${JSON.stringify(role)}` : 'no role';
      throw new InputError(`${where} has ${found}. Use system, user, assistant or tool.`);
    }
    const hasCalls = (isList(turn.tool_calls) ? turn.tool_calls.length > 0 : turn.tool_calls) || turn.function_call;
    if (turn.content === undefined && turn.value === undefined && !hasCalls) {
      throw new InputError(`${where} has no "content". Put its text there.`);
    }
    try {
      append(messages, turn, speaker, index, { ...context, isPadded: context.isPadded && list === value });
    } catch (cause) {
      throw InputError.is(cause) ? new InputError(`${where}: ${cause.message}`, { cause }) : cause;
    }
  }
  return messages;
}
