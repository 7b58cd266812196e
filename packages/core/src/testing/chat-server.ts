/** An OpenAI-compatible server on loopback that acts out a script, for tests that go through a real client. */
import { once } from 'node:events';
import { createServer, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ChatRequest, Json } from '../messages.ts';

/** A request's body, as it was sent. */
export type ChatBody = Pick<ChatRequest, 'messages' | 'tools' | 'seed'> & { readonly [field: string]: unknown };

/** What the server does with one request. */
export type ChatAct = (response: ServerResponse, body: ChatBody) => void;

export interface ChatServer {
  baseURL: string;
  requests: ChatBody[];
  close(): void;
}

const JSON_TYPE = { 'content-type': 'application/json' };

const completion = (message: object, finishReason: string): string =>
  JSON.stringify({
    choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason: finishReason }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  });

const sends =
  (text: string): ChatAct =>
  (response) =>
    response.writeHead(200, JSON_TYPE).end(text);

type Reply = string | { readonly [field: string]: Json | undefined };

/** Answers with a text or a message's fields, or with what a function of the request gives. */
export function replies(reply: Reply | ((body: ChatBody) => Reply), finishReason = 'stop'): ChatAct {
  return (response, body) => {
    const given = typeof reply === 'function' ? reply(body) : reply;
    sends(completion(typeof given === 'string' ? { content: given } : given, finishReason))(response, body);
  };
}

export function fails(status: number, headers?: OutgoingHttpHeaders): ChatAct {
  return (response) =>
    response.writeHead(status, { ...JSON_TYPE, ...headers }).end('{"error": {"message": "not now"}}');
}

/** Each fault's name, its act, and whether it is the call that fails, or only the reply. */
export const CHAT_FAULTS: readonly (readonly [name: string, act: ChatAct, isOutage: boolean])[] = [
  ['a 429', fails(429), true],
  ['a 500', fails(500), true],
  ["a proxy's error page", (response) => response.writeHead(502).end('<html>Bad gateway</html>'), true],
  ['a body that is cut off', sends(completion({ content: 'x' }, 'stop').slice(0, 40)), true],
  ['a dropped connection', (response) => response.destroy(), true],
  ['JSON cut off at the token limit', replies('{"criteria": [{"text": "It', 'length'), false],
  ['a refusal', replies({ content: null, refusal: 'I cannot help with that.' }), false],
  ['a filtered reply', replies('', 'content_filter'), false],
];

/** Two ways never to finish a reply. */
export const SILENCES: Readonly<Record<'beforeHeaders' | 'afterHeaders', ChatAct>> = {
  beforeHeaders: () => {},
  afterHeaders: (response) => response.writeHead(200, JSON_TYPE).write('{"choices": ['),
};

/** Acts out `script`, a request at a time, and then `rest` for ever. */
export async function serveChat(script: readonly ChatAct[], rest: ChatAct): Promise<ChatServer> {
  const requests: ChatBody[] = [];
  const server = createServer(async (request, response) => {
    // A client that has given up may leave its request unfinished.
    const body = (await json(request).catch(() => undefined)) as ChatBody | undefined;
    if (body) (script[requests.push(body) - 1] ?? rest)(response, body);
    else response.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
