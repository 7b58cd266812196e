/** A session on a SkyRL server. Every call that computes gives a future, which is then waited for. */
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf, TemperkitError } from '@temperkit/core';
import { z } from 'zod';
import { Server, type ServerOptions } from '../server.ts';
import { createPhases } from './phases.ts';

/** As Tinker's own client. SkyRL unloads the models of a session that has gone quiet. */
const HEARTBEAT_MS = 10_000;
const POLL_MS = 50;
const PENDING = 408;

const futureSchema = z.object({ request_id: z.string(), model_id: z.string().optional() });
const outcomeSchema = z.object({ type: z.string().optional(), error: z.string().optional() });

export const modelInputOf = (tokens: ArrayLike<number>) => ({
  chunks: [{ type: 'encoded_text', tokens: Array.from(tokens) }],
});

export class Session {
  readonly server: Server;
  /**
   * Sampling, the trainer's passes and each change of weights take turns, across all models. Where vLLM shares its
   * GPUs with the trainer it sleeps during a pass. JAX samples and trains on one adapter, and a late request for the
   * old weights would load them over the new.
   */
  readonly inPhase = createPhases();
  /** Unset from a pass until weights are next published, which is the only thing that wakes vLLM. */
  awake: Promise<unknown> | undefined;
  #sequenceId = 0;
  readonly #closing = new AbortController();
  #id: Promise<string> | undefined;

  constructor(options: ServerOptions) {
    this.server = new Server('SkyRL', options, (key) => ['x-api-key', key]);
  }

  ask<T>(schema: z.ZodType<T>, route: string, body?: object, once = false): Promise<T> {
    return this.server.json(schema, `/api/v1/${route}`, { body, once, signal: this.#closing.signal });
  }

  async compute<T>(schema: z.ZodType<T>, route: string, body: object, once = false): Promise<T> {
    return this.#wait(schema, route, (await this.ask(futureSchema, route, body, once)).request_id);
  }

  /** SkyRL names published weights by it, and spreads samples over its engines by it. */
  nextSequenceId(): number {
    return this.#sequenceId++;
  }

  sample<T>(schema: z.ZodType<T>, source: object, body: object): Promise<T> {
    return this.compute(schema, 'asample', { ...source, ...body, seq_id: this.nextSequenceId(), num_samples: 1 });
  }

  async createModel(body: object): Promise<string> {
    this.#id ??= this.#start().catch((error: unknown) => {
      this.#id = undefined;
      throw error;
    });
    const future = await this.ask(futureSchema.required(), 'create_model', { ...body, session_id: await this.#id });
    await this.#wait(z.unknown(), 'create_model', future.request_id).catch((cause: unknown) => {
      if (!/register_adapter is not implemented/.test(messageOf(cause))) throw cause;
      throw new InputError(
        `${this.server.name} holds one model at a time, as FSDP does, and one is open. Distillation and a judge ` +
          'beside the policy need two: use the JAX or Megatron backend, or read the other model from runtime.vllm.',
        { cause },
      );
    });
    return future.model_id;
  }

  close(): void {
    this.#closing.abort(new TemperkitError('The runtime is closed.'));
  }

  async #start(): Promise<string> {
    const about = { tags: ['temperkit'], sdk_version: 'temperkit' };
    const session = await this.ask(z.object({ session_id: z.string() }), 'create_session', about);
    // A server that is away will fail the calls that matter too.
    const timer = setInterval(() => this.ask(z.unknown(), 'session_heartbeat', session).catch(() => {}), HEARTBEAT_MS);
    timer.unref();
    this.#closing.signal.addEventListener('abort', () => clearInterval(timer));
    return session.session_id;
  }

  /** Asking about a future changes nothing, so this may be repeated for ever. */
  async #wait<T>(schema: z.ZodType<T>, route: string, id: string): Promise<T> {
    const options = { body: { request_id: id }, expected: [PENDING], signal: this.#closing.signal };
    for (; ; await sleep(POLL_MS)) {
      const { status, value } = await this.server.call('/api/v1/retrieve_future', options, (answer) => answer.text());
      if (status === PENDING) continue;
      const { type, error } = this.server.parse(outcomeSchema, route, value);
      if (error !== undefined) throw new TemperkitError(`${this.server.name} failed ${route}: ${error}`);
      if (type !== 'try_again') return this.server.parse(schema, route, value);
    }
  }
}
