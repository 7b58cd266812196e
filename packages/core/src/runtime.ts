import type { DraftLossName, DraftOptions } from './draft.ts';
import type { CheckpointRef, Model } from './model.ts';

export interface LoraOptions {
  rank: number;
  /** The adapter's output is scaled by `alpha / rank`. Default: twice the rank. */
  alpha?: number;
}

export type TrainMode = 'full' | { lora: LoraOptions };

/** Serves some matrices in MXFP4. Training sees the same 4-bit values, and passes their gradient to f32 masters. */
export interface QatOptions {
  /** How a block chooses its scale. Default `even`. */
  scaleRule?: 'even' | 'floor' | 'rceil';
  /**
   * Routed experts alone, those and all other MLPs, or attention's projections too.
   * Default: what the base has packed, or else `experts` where there are any, or else `mlp`.
   */
  weights?: 'experts' | 'mlp' | 'projections';
  /** Rounds those matrices' inputs to MXFP8. Default false. */
  activations?: boolean;
}

/** Formats for a frozen model, whose products are then in 8-bit integers. In all three, embeddings and the head are int8. */
export const QUANTIZE_FORMATS = ['int8', 'int4', 'mxfp4'] as const;
export type QuantizeFormat = (typeof QUANTIZE_FORMATS)[number];

export interface OpenOptions {
  /** A Hugging Face model or a PEFT adapter, as a folder or a name on the hub. */
  base: string;
  checkpoint?: CheckpointRef;
  /** Leave out to sample and score only. */
  train?: TrainMode;
  /** By default as the checkpoint was trained, or as the base is stored. Without `train`, it quantises on loading. */
  qat?: boolean | QatOptions;
  /** Quantises the frozen weights as they load. Only LoRA can train over them. By default as the checkpoint was trained. */
  quantize?: QuantizeFormat;
  /** Sizes batches and caches as for a machine with this many bytes. A runtime's own limits come first. */
  machineMemory?: number;
  /** Start a fresh optimiser even though the checkpoint holds one, as a new stage does. */
  resetOptimizer?: boolean;
  /** Each step sets the routers' biases so that their experts get even loads. The model must have such biases. */
  balanceExperts?: boolean;
  /** Seeds new adapters. Default 0. */
  seed?: number;
  /** A base that is opened with neither `checkpoint` nor `train` uses the draft head beside it, unless this is false. */
  draft?: DraftOptions | false;
}

/** The target stays frozen. The head is quantised as it is. */
export interface TrainDraftOptions
  extends Pick<OpenOptions, 'base' | 'checkpoint' | 'qat' | 'quantize' | 'machineMemory'> {
  /** The ids that the head can propose. */
  vocabulary: readonly number[];
  /** What the head's learner saved. Without it a new head is made. */
  resume?: CheckpointRef;
  /** How many steps the head is unrolled for. Default 7. */
  steps?: number;
  /** Step s weighs `stepDecay`ˢ. Default 0.8. */
  stepDecay?: number;
  /** Default `lk`. */
  loss?: DraftLossName;
  /** Seeds a new head. Default 0. */
  seed?: number;
}

export interface ModelInfo {
  /** A local folder that holds the model's config and tokenizer. */
  directory: string;
  architecture: string;
  /** 0 where a server holds the weights. */
  parameters: number;
  vocabularySize: number;
  contextLength: number;
  /** Whether requests and rows may have `media`. */
  readsImages?: boolean;
  /** Identifies config and weights by their content, wherever they lie. */
  fingerprint: string;
}

/** In an export, the error of each tensor that it quantised. Those that came packed are copied, and have none. */
export const QUANTIZATION_REPORT = 'quantization.json';

export interface ExportOptions {
  base: string;
  checkpoint?: CheckpointRef;
  /** Written whole or not at all. It must not exist yet, or be empty. */
  directory: string;
  /** `peft` writes only the checkpoint's adapters, as PEFT saves them. Default `safetensors`, the whole model. */
  format?: 'safetensors' | 'peft';
  /** By default the values that the sampler reads, unchanged; a merged LoRA is f32. */
  dtype?: 'f32' | 'bf16';
  /** As in `OpenOptions`. Those matrices are packed, whatever `dtype` is. */
  qat?: boolean | QatOptions;
  /** As in `OpenOptions`. The quantised values are written as plain floats, with any adapters merged in. */
  quantize?: QuantizeFormat;
  /** Weights beyond this size are written as several files. Default 5 GB. */
  shardBytes?: number;
  /** The folder of a draft head for these weights, to put beside them. */
  draft?: string;
}

export interface AddTokensOptions {
  base: string;
  /** Written whole or not at all. It must not exist yet, or be empty. */
  directory: string;
  /** Each new token, and old ones of similar meaning for it to start near. An id may be a spare row or lie past the last. */
  tokens: readonly { id: number; like: readonly number[] }[];
}

export interface MergeOptions {
  base: string;
  /** Written whole or not at all. It must not exist yet, or be empty. */
  directory: string;
  /**
   * Fine-tunings of `base`. Each adds its difference from the base, times its weight. If each has `sequences` of token
   * ids, the merge is instead fitted to act on those as that model does, and a weight says how much that counts.
   */
  models: readonly { model: string; weight: number; sequences?: readonly (readonly number[])[] }[];
}

export interface EstimateOptions extends Pick<OpenOptions, 'base' | 'train' | 'qat' | 'quantize'> {
  /** The most tokens that a step trains on, and that the sampler caches. By default as many as the limits allow. */
  batchTokens?: number;
  cachedTokens?: number;
}

export interface MemoryEstimate {
  /** At the peak, with one such model open. */
  memoryBytes: number;
  /** The part of it that holds weights and their optimiser: what each further model that only scores adds. */
  weightBytes: number;
  /** All the memory that there is, within any container's limit. Absent where it is not known. */
  availableBytes?: number;
}

/** What a model costs on this machine. Rates are in tokens per second. */
export interface CostEstimate extends MemoryEstimate {
  /** Of one checkpoint with its optimiser state. */
  checkpointBytes: number;
  trainRate: number;
  scoreRate: number;
  /** With many sequences at once. */
  sampleRate: number;
  /** The share of those costs that is the head's. A token that is only read is spared it. */
  headShare?: number;
  /** Beyond the tokens: a decoding pass, an optimiser step, opening the model, and saving its weights. */
  seconds?: Record<'pass' | 'step' | 'open' | 'save', number>;
  /** To prepare one tile of an image and run the vision tower on it. */
  tileSeconds?: number;
}

/** Where models live: this machine, or a service. Optional methods are capabilities, checked before a run starts. */
export interface Runtime {
  readonly name: string;
  /** Fetches and checks a model without loading it. What the runtime cannot run is refused here, by name. */
  describe(base: string, options?: { signal?: AbortSignal }): Promise<ModelInfo>;
  open(options: OpenOptions): Promise<Model>;
  /** Throws unless the checkpoint is whole and was trained from `base`. */
  verify?(options: { base: string; checkpoint: CheckpointRef }): Promise<void>;
  /** Writes a Hugging Face folder. */
  export?(options: ExportOptions): Promise<void>;
  /** Writes a copy of a model whose embedding and head have rows for new tokens. Its tokenizer is left as it was. */
  addTokens?(options: AddTokensOptions): Promise<void>;
  /** Writes the base with the changes of several of its fine-tunings added up, in f32, and with the base's tokenizer. */
  merge?(options: MergeOptions): Promise<void>;
  /**
   * Opens a frozen model whose learner trains a draft head. Rows are the model's own samples, with `weights` objectives,
   * and a token's "log-probability" is the logarithm of its acceptance rate. What the learner saves is a draft's folder.
   */
  trainDraft?(options: TrainDraftOptions): Promise<Model>;
  estimate?(options: EstimateOptions): Promise<CostEstimate>;
  /** Answers at once: it times nothing, and fetches no weights. */
  estimateMemory?(options: EstimateOptions): Promise<MemoryEstimate>;
  close(): Promise<void>;
}
