/** Answers one call, as a stream of server-sent events or as one object. */
import type { ServerResponse } from 'node:http';
import type { Api, ServerEvent } from './apis/api.ts';
import { Refusal } from './refusal.ts';
import type { Turn, TurnContext, TurnRequest } from './turn.ts';

export type TakeTurn = (request: TurnRequest, context: TurnContext) => Promise<Turn>;

export function sendJson(response: ServerResponse, status: number, body: object): void {
  const headers = { 'content-type': 'application/json', ...(status === 429 && { 'retry-after': '1' }) };
  response.writeHead(status, headers).end(JSON.stringify(body));
}

function framed(event: ServerEvent): string {
  if (typeof event === 'string') return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
}

/** A stream begins with the first token, so whatever is refused before it gets a status of its own. It throws either way. */
export async function exchange(
  { request, stream, writer }: ReturnType<Api['read']>,
  take: TakeTurn,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  const send = (events: readonly ServerEvent[]): void => {
    if (!stream) return;
    if (!response.headersSent) {
      response.writeHead(200, {
        'content-type': 'text/event-stream',
        'cache-control': 'no-cache',
        'x-accel-buffering': 'no',
      });
    }
    response.write(events.map(framed).join(''));
  };
  try {
    const turn = await take(request, {
      signal,
      onStart: (inputTokens) => send(writer.start(inputTokens)),
      onDelta: (delta) => send(writer.delta(delta)),
    });
    const { events, whole } = writer.end(turn);
    if (!stream) return sendJson(response, 200, whole);
    send(events);
    response.end();
  } catch (error) {
    if (response.headersSent) response.end(writer.fail(Refusal.of(error)).map(framed).join(''));
    throw error;
  }
}
