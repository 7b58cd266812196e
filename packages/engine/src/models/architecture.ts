/** What the engine needs to know of a family of models. Sampling, learning and storage see nothing else. */
import type { Random } from '@temperkit/core';
import type { Assignment } from '../ops/expert-ops.ts';
import type { Activation, Heads, LayerCache, Ops, Weight } from '../ops/ops.ts';
import type { Tape } from '../tape.ts';
import type { Rotation } from './kit/rope.ts';

/** One of the file's tensors. */
export interface Part {
  tensor: string;
  rows: number;
  /** Its shape in the file, if that is not [rows] for a vector or [rows, columns] for a matrix. */
  shape?: readonly number[];
  /** Zeros fill the rest of `shape`. A file may have any shape that holds the values, with any number of zeros. */
  padded?: boolean;
  /** Where it stacks heads, or matrices of one size: the rows of each. */
  headRows?: number;
}

/** One weight of the engine. It stacks the rows of one or more of the file's tensors, so that one product serves. */
export interface ParameterSpec {
  name: string;
  /**
   * A `projection` can take an adapter; a `table` (embedding or head) and a `router` cannot. The others are vectors, of
   * which a `routing-bias` gets no gradient.
   */
  role: 'projection' | 'table' | 'router' | 'gain' | 'bias' | 'routing-bias';
  /** For routed experts, how many matrices of equal size its rows stack, and how many of them a token reads. */
  experts?: number;
  chosen?: number;
  /** A projection of a dense MLP, or of a shared expert. */
  mlp?: true;
  /** For a vector, 1: its parts are joined end to end. */
  columns: number;
  parts: readonly Part[];
  /** Draws one value of an untrained model, where the role's usual start is wrong. */
  initial?: (random: Random) => number;
}

export interface Parameters {
  weight(name: string): Weight;
  /** x Wᵀ + addend, with the bias and the adapter of that weight, where it has them. */
  projection(name: string): Projection;
  /** To be called by each router that has a bias. */
  onRoute?: RoutingObserver;
  /** The embeddings of ids beyond the vocabulary, which are the tokens of images. */
  imageRows?(ids: Int32Array): Float32Array;
}

/** The tensor is valid only during the call. */
export type RoutingObserver = (bias: Weight, logits: Activation, assignment: Assignment) => void;

/** That of routed experts needs the `assignment`, and gives a row for each slot. */
export type Projection = (tape: Tape, x: Activation, addend?: Activation, assignment?: Assignment) => Activation;

/** The tokens of one forward pass. */
export interface Batch {
  tokens: Int32Array;
  positions: Int32Array;
  /** Whether a row is of a sequence that is past `longAfter`. By default all are if any position is. */
  isLong?: (row: number) => boolean;
  /** Stands in for a rotation's angles at `positions`. */
  anglesOf?(rotation: Rotation): Activation;
  /** The rows whose hidden states are wanted. */
  outputs: Int32Array;
  context:
    | {
        /** For each token, the row of the one before it, or -1. */
        parents: Int32Array;
        /** Stands in for each layer's attention or convolution, which it calls on all the rows that `parents` describes. */
        intercept?(tape: Tape, qkv: Activation, layer: number, attention: Attend): Activation;
      }
    | {
        /** For each sequence in turn, its caches by layer and how many of the rows are its own. */
        caches: readonly (readonly LayerCache[])[];
        counts: readonly number[];
      };
}

export interface Network {
  /** One for each layer: empty, or with what each layer's `save` returned. */
  createCaches(saved?: readonly Float32Array[]): LayerCache[];
  /**
   * The final hidden states of `batch.outputs`.
   * `onLayer` sees each layer's output for all rows; the tensor is valid only during the call.
   */
  forward(tape: Tape, batch: Batch, onLayer?: (layer: number, features: Activation) => void): Activation;
  logits: Projection;
  /** Where the model has a multi-token prediction layer. */
  predictAhead?: NextTokenPass;
}

/** What `logits` read to predict the token after each of `tokens`, given the features of the one before it. */
export type NextTokenPass = (tape: Tape, features: Activation, tokens: Int32Array, parents: Int32Array) => Activation;

/** A multi-token prediction layer. From a token's features and the next token, it predicts the one after that. */
export interface NextTokenLayer {
  /** Returns features again, for `finalNorm` or for a further step. `attend` is causal attention, without positions. */
  forward(tape: Tape, features: Activation, embeddings: Activation, attend: Attend): Activation;
  /** Returns what the model's own `logits` read. */
  finalNorm(tape: Tape, features: Activation): Activation;
}

export type Attend = (tape: Tape, qkv: Activation) => Activation;

export interface NextTokenSpec {
  /** Those of the architecture's parameters that are the layer's own. */
  parameters: readonly ParameterSpec[];
  heads: Heads;
  /** Of its loss beside the model's own, in supervised training. */
  lossWeight: number;
  build(ops: Ops, parameters: Parameters): NextTokenLayer;
}

/** The frozen part of a model that turns a tile of an image into the embeddings of some tokens. */
export interface VisionSpec {
  /** The id that stands in a prompt for each of those. */
  token: number;
  /** The sides of a tile and of a patch, in pixels. */
  tileSize: number;
  patchSize: number;
  tokensPerTile: number;
  /** They are not among the architecture's. */
  parameters: readonly ParameterSpec[];
  /** From a row for each patch to a row for each token. */
  build(ops: Ops, parameters: Parameters): (patches: Float32Array) => Float32Array;
}

export interface Architecture {
  name: string;
  vocabularySize: number;
  contextLength: number;
  /** Under LongRoPE, every token of a sequence of more tokens than this has other angles. It is otherwise infinite. */
  longAfter: number;
  parameters: readonly ParameterSpec[];
  /** The parameters before the first layer and after the last. With tied weights, `head` is the embedding. */
  ends: { embedding: string; norm: string; head: string };
  /** Is added to the final norm's gains. */
  gainOffset?: number;
  /** Multiplies the final norm's output. */
  logitScale?: number;
  /** Other names for a tensor. A file may hold either, or both if they are equal. */
  aliases: Readonly<Record<string, string>>;
  /** Tensors that old files hold, but that follow from the config. */
  derived: RegExp;
  /** Tensors of parts that the engine never trains, such as a vision tower. An export takes them along unchanged. */
  copied?: RegExp;
  vision?: VisionSpec;
  /** Keys of the config that name files which an export does not hold. */
  droppedKeys?: readonly string[];
  layers: number;
  /** Whether some layers carry a state from token to token, which `intercept` does not see. */
  recurrent: boolean;
  /** What one token costs, in floats: in one layer of the tape, between two layers, and in the caches of all. */
  tapeFloats: number;
  residualFloats: number;
  cacheFloats: number;
  /** Those of `cacheFloats` that are attention's keys and values. */
  keyFloats: number;
  /** The most features in a head of any layer. */
  largestHead: number;
  /** The layers whose outputs a draft head should read, where the architecture has a view: low, middle and high. */
  featureLayers?: readonly [number, number, number];
  /** It reads the last layer's output. */
  nextToken?: NextTokenSpec;
  build(ops: Ops, parameters: Parameters): Network;
}

/** Of one token. A GPU keeps keys and values in 16 bits. */
export const cacheBytesOf = ({ cacheFloats, keyFloats }: Architecture, onGpu = false): number =>
  4 * cacheFloats - (onGpu ? 2 * keyFloats : 0);

export const isVector = ({ role }: ParameterSpec): boolean =>
  role === 'gain' || role === 'bias' || role === 'routing-bias';
export const rowsOf = ({ parts }: ParameterSpec): number => parts.reduce((sum, part) => sum + part.rows, 0);
export const sizeOf = (spec: ParameterSpec): number => rowsOf(spec) * spec.columns;
/** The values that one token reads. */
export const activeSizeOf = (spec: ParameterSpec): number => (sizeOf(spec) / (spec.experts ?? 1)) * (spec.chosen ?? 1);

/** Ids with those of images as the token that stands for them in a prompt. */
export const asText = ({ vision, vocabularySize }: Architecture, ids: Int32Array): Int32Array =>
  vision ? ids.map((id) => (id < vocabularySize ? id : vision.token)) : ids;

/** The name of the bias that goes with a projection. */
export const biasName = (projection: string): string => `${projection}.bias`;
