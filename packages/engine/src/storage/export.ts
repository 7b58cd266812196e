import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { at, type ExportOptions, QUANTIZATION_REPORT } from '@temperkit/core';
import { createErrorTally, dequantize } from '@temperkit/qat-mxfp4';
import { roundToBf16 } from '../dtypes.ts';
import type { ParameterSpec } from '../models/architecture.ts';
import type { NewTensor } from '../weights/safetensors.ts';
import { type CodeSource, packedTensorsOf, tensorsOf } from '../weights/transfer.ts';
import { writeDirectory } from './atomic-directory.ts';
import type { Checkpoint } from './checkpoint.ts';
import { frozenFormatOf, frozenPrecisionOf } from './frozen-format.ts';
import { copyCompanions, SHARD_BYTES, writeJson, writeModelFiles } from './model-files.ts';
import type { ModelFolder } from './model-folder.ts';
import { isPackable, packedConfig } from './packed-config.ts';
import { quantizationOf } from './quantization.ts';
import { TrainedValues } from './trained-values.ts';

/** In the export of a model that ran quantised: which base that was. */
const BASE_FILE = 'quantized-base.json';

/** Writes the values that the sampler reads as a Hugging Face folder. It streams from file to file, with no device. */
export function exportModel(
  base: ModelFolder,
  checkpoint: Checkpoint | undefined,
  options: ExportOptions,
  addFiles?: (staging: string) => void,
): void {
  const quantization = quantizationOf(base, checkpoint, options.qat);
  const quantize = frozenFormatOf(checkpoint, options.quantize);
  const values = new TrainedValues(base, checkpoint);
  const lora = checkpoint?.manifest.lora;
  const tally = createErrorTally({ scaleRule: quantization?.settings.scaleRule });

  const tensorsFor = (spec: ParameterSpec): NewTensor[] => {
    const frozen = quantization?.names.has(spec.name) ? undefined : frozenPrecisionOf(spec, quantize);
    const { rows, codes } = values.of(spec, { merge: true, frozen });
    if (quantization?.names.has(spec.name)) {
      const quantized: CodeSource = (first, count, name) => tally.quantize({ name, values: rows(first, count) });
      const source = codes ?? quantized;
      if (isPackable(spec)) return packedTensorsOf(spec, source);
      return tensorsOf(spec, 'bf16', (first, count) => dequantize(source(first, count, at(spec.parts, 0).tensor)));
    }
    // Rounding a router's bias would move tokens to other experts.
    if (spec.role === 'routing-bias') return tensorsOf(spec, 'f32', rows);
    const basePrecision = base.tensors.precisionOf(spec);
    // In bf16, most of a merged adapter's small changes would be rounded away.
    const precision = options.dtype ?? (lora || frozen ? 'f32' : basePrecision);
    const rounds = checkpoint && !lora && !frozen && basePrecision === 'bf16';
    return tensorsOf(spec, precision, rounds ? (first, count) => roundToBf16(rows(first, count)) : rows);
  };

  writeDirectory(options.directory, (staging) => {
    const tensors = [...base.architecture.parameters.flatMap(tensorsFor), ...base.copiedTensors()];
    writeModelFiles(staging, packedConfig(base, quantization), tensors, options.shardBytes ?? SHARD_BYTES);
    if (quantization) writeJson(join(staging, QUANTIZATION_REPORT), { formatVersion: 1, ...tally.report() });
    if (quantize) {
      // An export is published, so it names a folder without its path.
      const name = existsSync(options.base) ? basename(resolve(options.base)) : options.base;
      const described = { formatVersion: 1, base: name, fingerprint: base.fingerprint, quantize, lora: lora ?? null };
      writeJson(join(staging, BASE_FILE), described);
    }
    copyCompanions(base, staging);
    addFiles?.(staging);
  });
}
