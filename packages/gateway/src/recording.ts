/** The calls of one attempt, kept as the exact tokens that the model read and wrote. */
import { type ChatFormat, createRecorder, type RecorderState } from '@temperkit/chat';
import { createLimiter, type Effort, type Sampler, type Trajectory } from '@temperkit/core';
import { type Said, withoutEchoes } from './echoes.ts';
import { Refusal } from './refusal.ts';
import type { ServedModel, TurnRequest } from './request.ts';
import { formatFor } from './templating.ts';
import { type Turn, type TurnContext, takeTurn } from './turn.ts';

/** What is trained must be sampled as the trainer will score it, so these replace whatever the agent asks for. */
export interface RecordingOptions {
  seed: number;
  /** Default 1. Top-p is always 1. */
  temperature?: number;
  effort?: Effort;
  /** In one turn. The agent may ask for fewer. */
  maxTokens?: number;
  /** Further calls are refused. Default 200. */
  maxTurns?: number;
  /** In place of the gateway's. */
  sampler?: Sampler;
}

export class Recording {
  readonly #model: ServedModel;
  readonly #options: RecordingOptions;
  /** An agent's calls may overlap, as for a title or a subagent, and a recorder takes one at a time. */
  readonly #inTurn = createLimiter(1);
  readonly #said: Said[] = [];
  /** The template variables that each turn was taken under. */
  readonly #variables: { place: number; content: string; key: string }[] = [];
  #state: RecorderState | undefined;
  #refusedFor: 'turns' | 'context' | undefined;

  constructor(model: ServedModel, options: RecordingOptions) {
    this.#model = { ...model, sampler: options.sampler ?? model.sampler };
    this.#options = options;
  }

  take(asked: TurnRequest, context: TurnContext): Promise<Turn> {
    return this.#inTurn(async () => {
      const { seed, temperature = 1, effort, maxTokens = Number.POSITIVE_INFINITY, maxTurns = 200 } = this.#options;
      if ((this.#state?.turns.length ?? 0) >= maxTurns) {
        this.#refusedFor = 'turns';
        throw new Refusal(400, `This attempt has taken its ${maxTurns} turns.`);
      }
      const messages = withoutEchoes(asked.messages, this.#said);
      const sampling = {
        seed: undefined,
        temperature,
        topP: 1,
        topK: undefined,
        effort,
        maxTokens: Math.min(maxTokens, asked.maxTokens ?? maxTokens),
      };
      const key = JSON.stringify(asked.variables ?? {});
      const { turn, recorded, state } = await takeTurn(
        { ...this.#model, format: this.#continuing(formatFor(this.#model.format, asked), key) },
        { ...asked, ...sampling, messages },
        { seed, state: this.#state },
        context,
      );
      this.#variables.push({ place: messages.length, content: recorded.content, key });
      [this.#state, this.#refusedFor] = [state, undefined];
      // Where the agent was given less than was sampled, its next prompt is not a continuation.
      const isWhole = turn.stop === undefined && turn.message.tool_calls?.length === recorded.tool_calls?.length;
      if (isWhole) this.#said.push({ place: messages.length, sent: turn.message, recorded });
      return turn;
    }, context.signal);
  }

  /** Notes why a call failed, wherever on its way that was. */
  onFailure(error: unknown): void {
    if (error instanceof Refusal && error.code === 'context_length_exceeded') this.#refusedFor = 'context';
  }

  /** Other variables may write the earlier turns differently, so a span goes on only under its own. */
  #continuing(format: ChatFormat, key: string): ChatFormat {
    const others = this.#variables.filter((turn) => turn.key !== key);
    if (others.length === 0) return format;
    const bridge: ChatFormat['bridge'] = (turn) =>
      others.some(({ place, content }) => place === turn.history.length && content === turn.reply.content)
        ? undefined
        : format.bridge(turn);
    return { ...format, bridge };
  }

  trajectory(): Trajectory | undefined {
    if (!this.#state) return undefined;
    const trajectory = createRecorder({ ...this.#model, seed: 0, state: this.#state }).trajectory();
    return { ...trajectory, stopReason: this.#refusedFor ?? trajectory.stopReason };
  }
}
