import { readFileSync } from 'node:fs';
import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import { type ChatFormat, loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import type { AssistantMessage } from '@temperkit/core';
import { type ScriptedSamplerOptions, scriptedSampler } from '@temperkit/core/testing';
import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { type GatewayOptions, startGateway } from '../gateway.ts';

const conventionFile = (name: string): URL => new URL(`../../../chat/fixtures/conventions/${name}`, import.meta.url);
const TOKENS: Record<string, string[]> = JSON.parse(readFileSync(conventionFile('tokens.json'), 'utf8'));
/** The small templates that each call tools in a way of their own. */
export const CONVENTIONS = Object.keys(TOKENS);

/** Under `chatml`, `xtml` or one of `CONVENTIONS`. */
export async function tinyFormat(template: string): Promise<ChatFormat> {
  const directory = await mkdtemp(join(tmpdir(), 'temperkit-gateway-'));
  const words = TOKENS[template];
  await writeTinyTokenizer(directory, { words: words ?? ['ab'] });
  if (words) await copyFile(conventionFile(`${template}.jinja`), join(directory, 'chat_template.jinja'));
  return loadChatFormat(directory, words ? {} : { template, addMarkers: true }).finally(() =>
    rm(directory, { recursive: true }),
  );
}

export function clientsOf({ url, apiKey = 'none' }: { url: string; apiKey?: string }) {
  return {
    openai: new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 }),
    anthropic: new Anthropic({ baseURL: url, apiKey, authToken: null, maxRetries: 0 }),
  };
}

export type Clients = ReturnType<typeof clientsOf>;

/** A gateway, for the length of a test, whose model gives these replies in turn and then again. */
export async function serve(
  format: ChatFormat,
  replies: readonly (Partial<AssistantMessage> | number[])[],
  { afterToken, ...options }: Partial<GatewayOptions> & ScriptedSamplerOptions = {},
) {
  const tools = [{ type: 'function', function: { name: 'any' } }] as const;
  const scripts = replies.map((reply) =>
    Array.isArray(reply)
      ? reply
      : format.reply([{ role: 'user', content: '?' }], { role: 'assistant', content: '', ...reply }, { tools }),
  );
  let calls = 0;
  const sampler = scriptedSampler(() => scripts[calls++ % scripts.length] ?? [], { afterToken });
  const gateway = await startGateway({ sampler, format, contextLength: 4000, ...options });
  onTestFinished(gateway.close);
  return { gateway, sampler, scripts, ...clientsOf({ url: gateway.url, apiKey: options.apiKey }) };
}
