/** Full fine-tuning as it is by default, beside the same steps with 32-bit moments and every product in f32. */
import { at, createRandom, mean, shuffled } from '@temperkit/core';
import { createRuntime, type RuntimeOptions } from '@temperkit/engine';
import { type Check, corpusIn, rowOf } from './check.ts';

const [STEPS, EVERY, WARMUP_STEPS, PEAK_RATE, HELD_OUT] = [100, 25, 8, 2e-4, 12];
/** Of what the training gains. */
const MOST_HARM = 0.02;

export const moments: Check = async ({ file }) => {
  const { directory: base, training, heldOut } = await corpusIn(file);
  const rows = shuffled(training, createRandom(0)).map(rowOf);

  async function curveOf(name: string, options: RuntimeOptions): Promise<number[]> {
    const runtime = createRuntime(options);
    const model = await runtime.open({ base, train: 'full' });
    const losses: number[] = [];
    for (let step = 0; step <= STEPS; step++) {
      if (step % EVERY === 0) {
        const scores = await Promise.all(heldOut.slice(0, HELD_OUT).map((tokens) => model.score({ tokens })));
        losses.push(-mean(scores.flatMap((logprobs) => [...logprobs])));
      }
      if (step === STEPS) break;
      await model.learner?.accumulate([at(rows, step)]);
      await model.learner?.step({
        learningRate: PEAK_RATE * Math.min((step + 1) / WARMUP_STEPS, 1) * (1 - step / STEPS),
      });
    }
    await runtime.close();
    console.log(
      `${name.padEnd(10)}held-out loss every ${EVERY} steps: ${losses.map((loss) => loss.toFixed(4)).join(' ')}`,
    );
    return losses;
  }

  const [ours, exact] = [await curveOf('default', {}), await curveOf('f32', { optimizerBits: 32, matmul: 'f32' })];
  const last = STEPS / EVERY;
  return at(ours, last) - at(exact, last) <= MOST_HARM * (at(exact, 0) - at(exact, last));
};
