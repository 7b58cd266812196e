import { quantizationConfig } from '@temperkit/qat-mxfp4';
import { isVector, type ParameterSpec } from '../models/architecture.ts';
import type { ModelFolder } from './model-folder.ts';
import type { Quantization } from './quantization.ts';

const moduleOf = (tensor: string): string => tensor.replace(/\.weight$/, '');

/** Matches a module's name in every layer and every expert. */
const patternOf = (module: string): string =>
  `^${module
    .split('.')
    .map((step) => (/^\d+$/.test(step) ? '\\d+' : step))
    .join('\\.')}$`;

/**
 * transformers unpacks no tensor that holds all of a layer's experts, and would put random ones in their place. So such
 * a tensor is written in bf16, which holds every value of MXFP4.
 */
export const isPackable = ({ parts }: ParameterSpec): boolean => parts.every(({ shape }) => !shape);

/** The base's config, with the `quantization_config` from which transformers learns which modules are packed. */
export function packedConfig(base: ModelFolder, quantization: Quantization | undefined): Record<string, unknown> {
  if (!quantization) return base.config;
  const { parameters, aliases } = base.architecture;
  const tensorsOf = (specs: readonly ParameterSpec[]): string[] =>
    specs.flatMap(({ parts }) => parts.map(({ tensor }) => tensor));
  const packed = new Set(tensorsOf(parameters.filter((spec) => quantization.names.has(spec.name) && isPackable(spec))));
  if (packed.size === 0) return base.config;
  const targets = [...new Set([...packed].map((tensor) => `re:${patternOf(moduleOf(tensor))}`))];
  // SGLang raises at a linear module that is neither a target nor ignored. Beside the engine's own matrices, those
  // are the ones that it holds as vectors or does not run, and a tied head.
  const stored = [...base.tensors.tensors.values()].filter(({ name, shape }) => name.endsWith('.weight') && shape[1]);
  const linear = new Set([
    ...tensorsOf(parameters.filter((spec) => !isVector(spec))),
    ...stored.map(({ name }) => name),
    ...Object.keys(aliases),
  ]);
  const ignore = [...linear].filter((tensor) => !packed.has(aliases[tensor] ?? tensor)).map(moduleOf);
  const { scaleRule, activations } = quantization.settings;
  const scheme = quantizationConfig({ scaleRule, activations, targets, ignore });
  // Otherwise transformers unpacks at the first forward pass, always to bf16, and a model in f32 fails there.
  return { ...base.config, quantization_config: { ...scheme, dequantize: true } };
}
