/** How a recipe names a chat model that it calls and does not train, such as a judge or a teacher. */
import { QUANTIZE_FORMATS } from '@temperkit/core';
import { z } from 'zod';
import { count, file, OR_TEXT, templateVariables } from './fields.ts';
import type { KeyPath, Problem } from './problems.ts';

const name = z.string().min(1);
const price = z.number().min(0);

/** For a section that has keys of its own beside these. */
export const chatModelFields = {
  file: file.optional().describe('A TypeScript or JavaScript file whose default export is a chat model.'),
  name: name.optional().describe("With url, the model's name. Else a Hugging Face folder, a hub name or a run folder."),
  url: z
    .url({ protocol: /^https?$/, error: "expected the API's base, such as http://127.0.0.1:8000/v1" })
    .optional()
    .describe('The base of an OpenAI-compatible API.'),
  // A key is named and never given, since a run folder holds a copy of its recipe.
  keyEnv: name.optional().describe("The environment variable that holds the API's key. By default none."),
  legacyMaxTokens: z.boolean().optional().describe('Send max_tokens, for a server that lacks max_completion_tokens.'),
  checkpoint: name.optional().describe("Which of a run folder's checkpoints. By default its last."),
  quantize: z.enum(QUANTIZE_FORMATS).optional().describe('Quantise a local model as it loads.'),
  template: file.optional().describe("A Jinja file, chatml or xtml, in place of a local model's own chat template."),
  templateVariables,
  concurrency: count.optional().describe('Calls at once. By default 8.'),
  timeoutSeconds: z
    .number()
    .positive()
    .max(2e6)
    .optional()
    .describe('How long one call may take. By default 120, or 900 if local.'),
  retries: z
    .int()
    .min(0)
    .optional()
    .describe('Retries of a call that fails, with waits that honour Retry-After. By default 4.'),
  prices: z
    .strictObject({
      input: price.describe('For a million tokens read.'),
      output: price.describe('For a million tokens written.'),
    })
    .optional()
    .describe('What the model costs.'),
  maxCost: z.number().positive().optional().describe('Stop before this much is spent. It needs prices.'),
  maxTotalTokens: count.optional().describe('Stop before this many tokens are read and written.'),
};

const settingsSchema = z.strictObject(chatModelFields);
export type ChatModelSettings = z.output<typeof settingsSchema>;

/** What one string stands for: a source file, or else a local model. */
export const chatModelNamed = (text: string): { file: string } | { name: string } =>
  /\.[cm]?[jt]sx?$/i.test(text) ? { file: text } : { name: text };

export const chatModelSchema = z
  .preprocess(
    (value: string | z.input<typeof settingsSchema>) => (typeof value === 'string' ? chatModelNamed(value) : value),
    settingsSchema,
  )
  .meta(OR_TEXT);

/** Keys that make no sense together, in the section at `path`. */
export function* chatModelProblems(settings: ChatModelSettings, path: KeyPath = []): Generator<Problem> {
  const { file, name, url, maxCost, prices } = settings;
  const problem = (key: string, message: string): Problem => ({ path: [...path, key], message });
  if (Boolean(file) === Boolean(name) || (file && url)) {
    yield { path, message: 'give one of: a file; a url and a name; a name alone, for a local model.' };
    return;
  }
  for (const key of url ? [] : (['keyEnv', 'legacyMaxTokens'] as const)) {
    if (settings[key] !== undefined) yield problem(key, 'is read only with a url.');
  }
  for (const key of file || url ? (['checkpoint', 'quantize', 'template', 'templateVariables'] as const) : []) {
    if (settings[key] !== undefined) yield problem(key, 'is read only for a local model.');
  }
  if (url && (new URL(url).username || new URL(url).password || /key|token/i.test(new URL(url).search))) {
    yield problem('url', 'holds credentials, which would be copied into the run folder. Use keyEnv.');
  }
  if (maxCost !== undefined && !prices) yield problem('maxCost', 'needs prices.');
}
