import { type Image, InputError, imagesOf, messageOf, OutageError, type ToolCall, untilAborted } from '@temperkit/core';
import { inlineImages } from '@temperkit/images';
import type { ModuleTool } from './modules/types.ts';
import { type JsonObject, toolResultOf } from './tool.ts';

interface CallOptions {
  timeoutMs: number;
  notes: string[];
  interrupt?: AbortSignal;
  now?: () => number;
}

function parseArguments({ name, arguments: text }: ToolCall['function']): JsonObject {
  // Several servers send a call without arguments this way.
  if (text.trim() === '') return {};
  const refuse = (why: string) => new InputError(`${name} did not run: its arguments ${why}. Send one JSON object.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's own message differs between versions of Node, and would end up in training data.
    throw refuse('are not valid JSON');
  }
  if (value === null) throw refuse('are null');
  if (Array.isArray(value)) throw refuse('are an array');
  if (typeof value !== 'object') throw refuse(`are a ${typeof value}`);
  return value as JsonObject;
}

/** Stops waiting at the deadline or the interrupt, whether or not the work heeds its signal. */
async function bounded<T>(
  name: string,
  { timeoutMs, interrupt, now }: CallOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const { signal } = controller;
  const stop = (why: string, kind: string) =>
    controller.abort(new DOMException(`${name} ${why}. It may have done part of its work.`, kind));
  const onInterrupt = () => stop('was interrupted', 'AbortError');
  const deadline = (now?.() ?? 0) + timeoutMs;
  let timer = setTimeout(function check() {
    const left = now ? deadline - now() : 0;
    if (left > 0) timer = setTimeout(check, left);
    else stop(`was stopped after ${timeoutMs} ms`, 'TimeoutError');
  }, timeoutMs);
  interrupt?.addEventListener('abort', onInterrupt);
  try {
    return await untilAborted(work(signal), signal);
  } finally {
    clearTimeout(timer);
    interrupt?.removeEventListener('abort', onInterrupt);
  }
}

/** Runs one call. Whatever goes wrong, short of an outage, is text for the model. */
export async function runCall(
  tools: ReadonlyMap<string, ModuleTool>,
  call: ToolCall,
  options: CallOptions,
): Promise<{ ok: boolean; text: string; images?: readonly Image[] }> {
  const { name } = call.function;
  try {
    const tool = tools.get(name);
    if (!tool) {
      const known = tools.size > 0 ? `Use one of: ${[...tools.keys()].join(', ')}.` : 'Answer without tools.';
      throw new InputError(`There is no tool named ${JSON.stringify(name)}. ${known}`);
    }
    const args = parseArguments(call.function);
    const value = await bounded(name, options, async (signal) => tool.run(args, { signal, notes: options.notes }));
    const result = toolResultOf(value);
    if (typeof result === 'string') return { ok: true, text: result };
    // A file that a tool wrote may be gone by the time that the attempt is trained on.
    const inlined = await inlineImages([{ role: 'tool', ...result }]);
    return { ok: true, text: result.content, images: inlined.flatMap(imagesOf) };
  } catch (error) {
    if (OutageError.is(error)) throw error;
    return { ok: false, text: `Error: ${messageOf(error)}` };
  }
}
