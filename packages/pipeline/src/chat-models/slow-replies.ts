/** Node's `fetch` gives up on a server that is silent for 300 s, whatever deadline its caller has. */
import type { Dispatcher } from 'undici';

export const FETCH_TIMEOUT_SECONDS = 300;

/** The process's dispatcher, which may be a proxy's, with another timeout. 0 is none. */
async function dispatcherWith(timeoutMs: number): Promise<Dispatcher> {
  const { getGlobalDispatcher } = await import('undici');
  const timeouts = { headersTimeout: timeoutMs, bodyTimeout: timeoutMs };
  return getGlobalDispatcher().compose(
    (dispatch) => (options, handler) => dispatch({ ...timeouts, ...options }, handler),
  );
}

/** For a client whose calls have deadlines of their own. */
export const untimedFetch: typeof fetch = async (url, init) => {
  // Node's types describe the dispatcher of another version of undici.
  const routing: object = { dispatcher: await dispatcherWith(0) };
  return fetch(url, { ...init, ...routing });
};

/** For a client that a user has made, whose `fetch` is out of reach. It applies to the whole process. */
export async function raiseFetchTimeout(timeoutMs: number): Promise<void> {
  const { setGlobalDispatcher } = await import('undici');
  setGlobalDispatcher(await dispatcherWith(timeoutMs));
}
