import { createDevice, describeCpu, PRECISION, SCALE_RULE } from '@temperkit/native';
import { BLOCK_SIZE, SCALE_RULES } from '@temperkit/qat-mxfp4';

const WIDTH = 128;

/** What the addon makes of some values, under each scale rule and on each instruction set that this processor runs. */
export function* nativeEncodings(values: Float32Array) {
  const { length } = values;
  for (const isa of describeCpu().supported) {
    const device = createDevice({ isa, threads: 1 });
    const [input, rounded] = [device.allocate(length), device.allocate(length)];
    const shape = [PRECISION.mxfp4, length / WIDTH, WIDTH] as const;
    const rows = [device.allocate(device.packedFloats(...shape)), ...shape, 0, length / WIDTH] as const;
    device.write(0, values, input);
    for (const scaleRule of SCALE_RULES) {
      const mxfp4 = { packed: new Uint8Array(length / 2), scales: new Uint8Array(length / BLOCK_SIZE) };
      const mxfp8 = new Float32Array(length);
      device.quantize(...rows, SCALE_RULE[scaleRule], input);
      device.readCodes(...rows, mxfp4.packed, mxfp4.scales);
      device.roundToMxfp8(length, SCALE_RULE[scaleRule], rounded, input);
      device.read(0, mxfp8, rounded);
      yield { isa, scaleRule, mxfp4, mxfp8 };
    }
    device.close();
  }
}
