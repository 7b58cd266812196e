import { createRandom, deriveSeed, QUANTIZE_FORMATS, randomInt } from '@temperkit/core';
import { z } from 'zod';
import type { SideName } from './side.ts';

/** SmolLM2-135M's shape. Speed does not depend on the values, so every side loads the same random weights. */
export const CONFIG = {
  architectures: ['LlamaForCausalLM'],
  model_type: 'llama',
  vocab_size: 49152,
  hidden_size: 576,
  intermediate_size: 1536,
  num_hidden_layers: 30,
  num_attention_heads: 9,
  num_key_value_heads: 3,
  max_position_embeddings: 8192,
  hidden_act: 'silu',
  rms_norm_eps: 1e-5,
  rope_theta: 100000,
  tie_word_embeddings: true,
  torch_dtype: 'bfloat16',
};

/** 4.2 million parameters. */
export const SMALL = {
  ...CONFIG,
  vocab_size: 4096,
  hidden_size: 256,
  intermediate_size: 768,
  num_hidden_layers: 4,
  num_attention_heads: 4,
  num_key_value_heads: 2,
};

const workloadSchema = z.object({
  name: z.string(),
  kind: z.enum(['decode', 'train', 'rl']),
  prompts: z.int(),
  promptTokens: z.int(),
  /** Samples of each prompt. */
  attempts: z.int(),
  newTokens: z.int(),
  /** Our format, and those of which llama.cpp takes its fastest. By default both sides are in 16 bits. */
  quantize: z.enum(QUANTIZE_FORMATS).optional(),
  gguf: z.array(z.enum(['q8_0', 'q4_0'])).optional(),
  /** Of LoRA. Without it every weight is trained. */
  rank: z.int().optional(),
  /** Of a model other than `CONFIG`'s. */
  vocabulary: z.int().optional(),
  /** They stand in for the prompts, those of the first round first. */
  pictures: z.array(z.object({ file: z.string(), question: z.string() })).optional(),
});
export type Workload = z.infer<typeof workloadSchema>;

export const ONE = { kind: 'decode', prompts: 1, promptTokens: 32, attempts: 1, newTokens: 128 } as const;
const SIXTEEN = { ...ONE, prompts: 16, newTokens: 64 };
export const TRAIN = { kind: 'train', prompts: 1, promptTokens: 512, attempts: 1, newTokens: 0 } as const;
const RL = { kind: 'rl', prompts: 4, promptTokens: 80, attempts: 8, newTokens: 64 } as const;
const LORA = { quantize: 'int8', rank: 16 } as const;

export const WORKLOADS: readonly (Workload & { peers: SideName[] })[] = [
  { name: 'decode-1', ...ONE, peers: ['llama.cpp'] },
  { name: 'decode-1-int8', ...ONE, quantize: 'int8', gguf: ['q8_0'], peers: ['llama.cpp'] },
  { name: 'decode-1-4bit', ...ONE, quantize: 'int4', gguf: ['q4_0'], peers: ['llama.cpp'] },
  { name: 'decode-16', ...SIXTEEN, peers: ['llama.cpp', 'transformers'] },
  { name: 'decode-16-quantized', ...SIXTEEN, quantize: 'int4', gguf: ['q8_0', 'q4_0'], peers: ['llama.cpp'] },
  { name: 'train', ...TRAIN, peers: ['PyTorch'] },
  { name: 'train-2048', ...TRAIN, promptTokens: 2048, peers: ['PyTorch'] },
  { name: 'train-lora', ...TRAIN, ...LORA, peers: ['PEFT'] },
  { name: 'rl-step', ...RL, peers: ['TRL'] },
  { name: 'rl-step-lora', ...RL, ...LORA, peers: ['TRL with PEFT'] },
];

export const jobSchema = workloadSchema.extend({
  model: z.string(),
  threads: z.int(),
  /** The prompts of each round. */
  rounds: z.array(z.array(z.array(z.int()))),
});
export type Job = z.infer<typeof jobSchema>;

/** Every side gets the same prompts. No two begin alike, so no cache saves work between prompts or rounds. */
export function createJob(workload: Workload, options: { model: string; threads: number; rounds: number }): Job {
  const random = createRandom(deriveSeed(workload.name));
  const { vocabulary = CONFIG.vocab_size } = workload;
  let first = 10;
  const prompt = () =>
    Array.from({ length: workload.promptTokens }, (_, i) =>
      i ? randomInt(random, 10, vocabulary - 1) : first++ % vocabulary,
    );
  const rounds = Array.from({ length: options.rounds }, () => Array.from({ length: workload.prompts }, prompt));
  return { ...workload, ...options, rounds };
}
