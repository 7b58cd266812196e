/** Answers one call, as a stream of server-sent events or as one object, and is never silent for long. */
import type { ServerResponse } from 'node:http';
import type { Call, ServerEvent } from './apis/api.ts';
import { Refusal } from './refusal.ts';

const JSON_HEADERS = { 'content-type': 'application/json' };
const STREAM_HEADERS = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' };

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response
    .writeHead(status, { ...JSON_HEADERS, ...(status === 429 && { 'retry-after': '1' }) })
    .end(JSON.stringify(body));
}

function framed(event: ServerEvent): string {
  if (typeof event === 'string') return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
}

/**
 * Clients and proxies give up on a silent server: Node's `fetch` after 300 seconds, whatever its caller's timeout.
 * So an unfinished call gets its headers, and then a ping or, ahead of a JSON body, white space. A failure is thrown
 * whether or not the client has been told of it.
 */
export async function exchange(
  call: Call,
  response: ServerResponse,
  gone: AbortSignal,
  keepAliveMs: number,
): Promise<void> {
  const { stream, ping } = call;
  const refused = new AbortController();
  let hasBegun = false;
  const write = (text: string): void => {
    if (!response.headersSent) {
      response
        .writeHead(200, { ...(stream ? STREAM_HEADERS : JSON_HEADERS), 'x-accel-buffering': 'no' })
        .flushHeaders();
    }
    response.write(text);
  };
  const send = (events: readonly ServerEvent[]): void => {
    hasBegun = true;
    if (stream) write(events.map(framed).join(''));
  };
  const keepAlive = setInterval(() => {
    try {
      if (!hasBegun && !response.headersSent) call.check?.();
      write(stream ? (ping ? framed(ping) : ': keep-alive\n\n') : '\n');
    } catch (error) {
      refused.abort(error);
    }
  }, keepAliveMs);

  try {
    const whole = await call.run(send, AbortSignal.any([gone, refused.signal]));
    if (!response.headersSent) sendJson(response, 200, whole);
    else response.end(stream ? '' : JSON.stringify(whole));
  } catch (error) {
    if (!response.headersSent) throw error;
    const { events, whole } = call.fail(Refusal.of(error));
    if (stream) response.end(events.map(framed).join(''));
    // After a 200 a client would take the error for an answer, so the body is left unfinished.
    else response.write(JSON.stringify(whole), () => response.destroy());
    throw error;
  } finally {
    clearInterval(keepAlive);
  }
}
