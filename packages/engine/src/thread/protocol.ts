/** What the runtime and its worker say to each other. Everything is plain data. */
import type {
  AddTokensOptions,
  CheckpointRef,
  CostEstimate,
  EstimateOptions,
  ExportOptions,
  Learner,
  Likeliest,
  LikeliestRequest,
  MemoryEstimate,
  MergeOptions,
  ModelInfo,
  OpenOptions,
  Row,
  Sample,
  SampleRequest,
  ScoreRequest,
  StepOptions,
  StepResult,
  TrainDraftOptions,
} from '@temperkit/core';
import { codeOf, InputError, messageOf, TemperkitError } from '@temperkit/core';
import type { DownloadProgress } from '../hub/resolve.ts';

/** Each call's argument and result. `model` is the number that `open` returned. */
export interface Calls {
  describe: [{ base: string }, ModelInfo];
  open: [OpenOptions, { model: number; version: number; gauges: SharedArrayBuffer }];
  trainDraft: [TrainDraftOptions, Calls['open'][1]];
  verify: [{ base: string; checkpoint: CheckpointRef }, unknown];
  export: [ExportOptions, unknown];
  addTokens: [AddTokensOptions, unknown];
  merge: [MergeOptions, unknown];
  estimate: [EstimateOptions, CostEstimate];
  estimateMemory: [EstimateOptions, MemoryEstimate];
  sample: [{ model: number; request: Omit<SampleRequest, 'signal' | 'onToken'>; stream: boolean }, Sample];
  score: [{ model: number; request: ScoreRequest }, Float32Array];
  likeliest: [{ model: number; request: LikeliestRequest }, Likeliest];
  accumulate: [{ model: number; rows: readonly Row[] }, { logprobs: Float32Array }[]];
  step: [{ model: number; options?: StepOptions }, StepResult];
  save: [{ model: number; options?: Parameters<Learner['save']>[0] }, CheckpointRef];
  closeModel: [{ model: number }, unknown];
}

export type Call<Name extends keyof Calls = keyof Calls> = { id: number; name: Name; argument: Calls[Name][0] };
export type ToWorker = Call | { id: number; abort: true };

export interface WireError {
  kind: 'input' | 'failure' | 'bug';
  message: string;
  stack?: string;
  code?: string;
}

export type FromWorker =
  | { id: number; result: unknown }
  | { id: number; error: WireError }
  | { id: number; token: number }
  | { download: DownloadProgress };

/** Structured cloning would lose an error's class and code. */
export function toWire(error: unknown): WireError {
  const kind = InputError.is(error) ? 'input' : TemperkitError.is(error) ? 'failure' : 'bug';
  return {
    kind,
    message: messageOf(error),
    stack: error instanceof Error ? error.stack : undefined,
    code: codeOf(error),
  };
}

export function fromWire({ kind, message, stack, code }: WireError): Error {
  const error = new { input: InputError, failure: TemperkitError, bug: Error }[kind](message);
  return Object.assign(error, stack && { stack }, code && { code });
}
