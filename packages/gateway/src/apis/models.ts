/** `GET /v1/models` and `/v1/models/ID`, with the fields of both OpenAI's and Anthropic's. */
import { unescape as decode } from 'node:querystring';
import { Refusal } from '../refusal.ts';

export function describeModels(name: string, created: number, id: string | undefined): object {
  const openAi = { object: 'model', created, owned_by: 'temperkit' };
  const anthropic = { type: 'model', display_name: name, created_at: new Date(1000 * created).toISOString() };
  const model = { id: name, ...openAi, ...anthropic };
  if (!id) return { object: 'list', data: [model], has_more: false, first_id: name, last_id: name };
  if (decode(id) === name) return model;
  throw new Refusal(404, `The only model here is ${JSON.stringify(name)}.`, 'model_not_found');
}
