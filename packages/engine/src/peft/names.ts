/** An adapter names transformers' modules, which are not always named as a model's file names their tensors. */
import type { Architecture } from '../models/architecture.ts';

export const KEY_PREFIX = 'base_model.model.';

/** The module or parameter that `AutoModelForCausalLM` loads a file's tensor into. */
export function moduleOf({ name: family }: Architecture, tensor: string): string {
  const name = tensor.replace(/\.weight$/, '');
  if (family.startsWith('kimi')) {
    return name.replace('.block_sparse_moe.', '.mlp.').replace(/(?<=self_attn)\.(f_[ab]_proj)$/, '.forget_gate.$1');
  }
  // Gemma 3 is loaded with its vision tower, and Qwen3.5 without.
  if (family === 'gemma3') return name.replace(/^language_model\.model\./, 'model.language_model.');
  return name.replace(/^model\.language_model\./, 'model.');
}

/** Equal for one module under each class that loads the model, and each version of transformers. */
export const unwrapped = (architecture: Architecture, name: string): string =>
  moduleOf(architecture, name).replace(/^((model|language_model)\.)+/, '');

/** PEFT wraps a module of experts once for each of its parameters, and `gate_up_proj` innermost. */
export const wrapperOf = (parameter: string): string =>
  parameter.replace(/\.gate_up_proj$/, '.base_layer').replace(/\.down_proj$/, '');
