/** MLflow's REST API, at the address and with the login that its own client would use. */

import { unescape as unquote } from 'node:querystring';
import { InputError, messageOf, TemperkitError, tryParseJson } from '@temperkit/core';
import { anySignal, secretIn } from '@temperkit/core/node';
import { z } from 'zod';

export interface MlflowServer {
  /** It has no login in it, and no slash at its end. */
  url: string;
  /** An answer of 400 or more is thrown, with its `status`. Without a `body` it is a GET. */
  call<T>(path: string, body: object | undefined, schema: z.ZodType<T>, signal: AbortSignal): Promise<T>;
}

const TIMEOUT_MS = 10_000;
const refusalSchema = z.object({ error_code: z.string().regex(/^[A-Z_]+$/) });
const LOGIN = 'check MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD';

function authorizationFor({ username, password }: URL): string | undefined {
  const {
    MLFLOW_TRACKING_USERNAME: name,
    MLFLOW_TRACKING_PASSWORD: secret,
    MLFLOW_TRACKING_TOKEN: token,
  } = process.env;
  const basic = (login: string): string => `Basic ${Buffer.from(login).toString('base64')}`;
  if (username) return basic(unquote(`${username}:${password}`));
  if (name && secret) return basic(`${name}:${secret}`);
  return token?.trim() ? `Bearer ${secretIn('MLFLOW_TRACKING_TOKEN', 'mlflow')}` : undefined;
}

/** Only the environment names the server, so a recipe from someone else cannot send the login elsewhere. */
export function mlflowServer(): MlflowServer {
  const given = process.env.MLFLOW_TRACKING_URI?.trim() ?? '';
  if (!/^https?:\/\//i.test(given) || !URL.canParse(given)) {
    throw new InputError(
      `mlflow needs MLFLOW_TRACKING_URI, which is ${given ? 'no http:// or https:// address' : 'not set'}. ` +
        'Set it to a tracking server, such as http://127.0.0.1:5000 after "mlflow server", or remove mlflow.',
    );
  }
  const address = new URL(given);
  const url = (address.origin + address.pathname).replace(/\/+$/, '');
  const authorization = authorizationFor(address);
  const headers = { 'content-type': 'application/json', ...(authorization && { authorization }) };
  return {
    url,
    async call(path, body, schema, outer) {
      const timeout = new AbortController();
      const timer = setTimeout(() => timeout.abort(new Error('it does not answer')), TIMEOUT_MS).unref();
      try {
        const signal = anySignal(outer, timeout.signal);
        const init = { method: body ? 'POST' : 'GET', body: JSON.stringify(body), headers, signal };
        const response = await fetch(`${url}/api/2.0/mlflow/${path}`, { ...init, redirect: 'manual' }).catch(
          (error: unknown) => {
            throw new TemperkitError(messageOf(Object(error).cause ?? error) || 'no connection');
          },
        );
        const [{ status }, text] = [response, await response.text()];
        const answer = response.ok ? tryParseJson(text, schema) : undefined;
        if (answer !== undefined) return answer;
        // The server's own words may quote the request.
        const cause = status === 401 || status === 403 ? LOGIN : tryParseJson(text, refusalSchema)?.error_code;
        const message = response.ok
          ? 'it does not answer as MLflow does'
          : `it answered ${status}${cause ? `: ${cause}` : ''}`;
        throw Object.assign(new TemperkitError(message), { status });
      } finally {
        clearTimeout(timer);
      }
    },
  };
}
