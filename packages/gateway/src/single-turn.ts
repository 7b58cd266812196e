import { randomInt } from 'node:crypto';
import { newId } from './apis/api.ts';
import type { ServedModel, TurnRequest } from './request.ts';
import { formatFor } from './templating.ts';
import { type Turn, type TurnContext, takeTurn } from './turn.ts';

/** A turn of which nothing is kept. Without a seed in the request, it gets a random one. */
export async function takeSingleTurn(model: ServedModel, request: TurnRequest, context: TurnContext): Promise<Turn> {
  const { turn } = await takeTurn(
    { ...model, format: formatFor(model.format, request) },
    { ...request, temperature: request.temperature ?? (model.format.greedy ? 0 : undefined), seed: undefined },
    { seed: request.seed ?? randomInt(2 ** 32) },
    context,
  );
  // A recorder numbers calls within its attempt, and this one has seen only one turn of the conversation.
  for (const call of turn.message.tool_calls ?? []) call.id = newId('call_');
  return turn;
}
