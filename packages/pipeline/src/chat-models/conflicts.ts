import type { KeyPath, Problem } from '../recipe/problems.ts';
import type { ChatModelSettings } from './schema.ts';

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
  for (const key of file || url ? (['checkpoint', 'template', 'templateVariables'] as const) : []) {
    if (settings[key] !== undefined) yield problem(key, 'is read only for a local model.');
  }
  if (url && (new URL(url).username || new URL(url).password || /key|token/i.test(new URL(url).search))) {
    yield problem('url', 'holds credentials, which would be copied into the run folder. Use keyEnv.');
  }
  if (maxCost !== undefined && !prices) yield problem('maxCost', 'needs prices.');
}
