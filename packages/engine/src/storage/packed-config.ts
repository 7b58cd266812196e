import { quantizationConfig } from '@temperkit/qat-mxfp4';
import { isVector } from '../models/architecture.ts';
import type { ModelFolder } from './model-folder.ts';
import type { Quantization } from './quantization.ts';

/** Matches a module's name in every layer and every expert. */
const patternOf = (module: string): string =>
  `^${module
    .split('.')
    .map((step) => (/^\d+$/.test(step) ? '\\d+' : step))
    .join('\\.')}$`;

/** The base's config, with the `quantization_config` from which transformers learns which modules are packed. */
export function packedConfig(base: ModelFolder, quantization: Quantization | undefined): Record<string, unknown> {
  if (!quantization) return base.config;
  const modules = (packed: boolean): string[] =>
    base.architecture.parameters
      .filter((spec) => !isVector(spec) && quantization.names.has(spec.name) === packed)
      .flatMap(({ parts }) => parts.map(({ tensor }) => tensor.replace(/\.weight$/, '')));
  const patterns = new Set(modules(true).map(patternOf));
  const targets = [...patterns].map((pattern) => `re:${pattern}`);
  const ignore = modules(false).filter((module) => patterns.has(patternOf(module)));
  const { scaleRule, activations } = quantization.settings;
  const scheme = quantizationConfig({ scaleRule, activations, targets, ignore });
  // Otherwise transformers unpacks at the first forward pass, always to bf16, and a model in f32 fails there.
  return { ...base.config, quantization_config: { ...scheme, dequantize: true } };
}
