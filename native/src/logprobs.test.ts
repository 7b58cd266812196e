import { describe, expect, test } from 'vitest';
import { describeCpu } from './cpu.ts';
import { normals, testDevice } from './testing/buffers.ts';

function sample(device, logits, temperature, draw) {
  const [ids, logprobs] = [new Int32Array(1), new Float32Array(1)];
  device.sample(
    logits.length,
    1,
    Float32Array.of(temperature),
    Float64Array.of(draw),
    ids,
    logprobs,
    device.upload(logits),
  );
  return { id: ids[0], logprob: logprobs[0] };
}

describe.each(describeCpu().supported)('%s', (isa) => {
  test('logits [0, ln 3] at temperature 0.5 give token 1 the log-probability -0.10536, sampled or scored', () => {
    const device = testDevice({ isa });
    const scored = new Float32Array(1);
    device.logprobs(2, Int32Array.of(1), Float32Array.of(0.5), scored, device.upload([0, Math.log(3)]));
    expect(scored[0]).toBeCloseTo(-0.10536, 5);
    expect(sample(device, [0, Math.log(3)], 0.5, 0.5)).toEqual({ id: 1, logprob: scored[0] });
  });

  test('a draw picks the token whose share of the distribution function it falls in', () => {
    const device = testDevice({ isa });
    const logits = normals(1, 777);
    const masses = Array.from(logits, (logit) => Math.exp(logit / 0.8));
    const total = masses.reduce((a, b) => a + b);
    let before = 0;
    for (const [id, mass] of masses.entries()) {
      const drawn = sample(device, logits, 0.8, (before + mass / 2) / total);
      expect(drawn.id).toBe(id);
      expect(drawn.logprob).toBeCloseTo(Math.log(mass / total), 5);
      before += mass;
    }
  });

  test('the extreme draws never pick an impossible token, and temperature 0 takes the first maximum', () => {
    const device = testDevice({ isa });
    const logits = [-1e9, 2, 2, 1, -1e9];
    expect(sample(device, logits, 1, 0).id).toBe(1);
    expect(sample(device, logits, 1, 1 - 2 ** -53).id).not.toBe(4);
    expect(sample(device, logits, 0, 0.99).id).toBe(1);
  });

  test('a NaN among the logits shows in the log-probability', () => {
    expect(sample(testDevice({ isa }), [1, Number.NaN, 0], 1, 0.5).logprob).toBeNaN();
  });
});
