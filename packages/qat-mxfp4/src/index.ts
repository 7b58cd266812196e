export { BLOCK_SIZE, type TensorInfo } from './blocks.ts';
export {
  dequantize,
  dequantizeMxfp8,
  type Format,
  type Quantized,
  type QuantizedInput,
  type QuantizeOptions,
  quantize,
  quantizeMxfp8,
} from './codec.ts';
export { parseQuantizationConfig, type QuantizationSettings, quantizationConfig } from './config.ts';
export {
  type FakeQuantizeOptions,
  fakeQuantize,
  type StraightThroughOptions,
  straightThrough,
} from './fake-quantize.ts';
export {
  type ByteTensor,
  type ByteTensors,
  fromCompressedTensors,
  fromGguf,
  fromGptOss,
  GGUF_MXFP4_TYPE,
  type GgufTensor,
  type Mxfp4Tensor,
  toCompressedTensors,
  toGguf,
  toGptOss,
} from './layouts.ts';
export {
  createErrorTally,
  type ErrorReport,
  type ErrorTally,
  errorReport,
  type NamedValues,
  type QuantizationError,
  type ReportOptions,
} from './report.ts';
export { DEFAULT_SCALE_RULE, SCALE_RULES, type ScaleRule } from './scales.ts';
