import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { at } from '@temperkit/core';
import { type BenchContext, median, type Result } from './comparison.ts';
import { type SideName, startSide, type Timing } from './side.ts';
import { createJob, type Workload } from './workloads.ts';

/** The first optimiser step allocates its state, so one round would not be enough. */
export const WARM_UP_ROUNDS = 2;
/** Long enough for the last side's threads to stop spinning. */
const PAUSE_MS = 300;

export interface Measurement {
  side: SideName;
  /** The median, in tokens per second. */
  rate: number;
  /** Of every round after the warm-up. */
  rates: number[];
  peakBytes: number;
  setup: string;
}

/** The sides take turns, one round each, so that a slow spell of the machine falls on all of them alike. */
export async function measure(
  workload: Workload,
  names: readonly SideName[],
  { model, scratch, threads, repeats }: { model: string; scratch: string; threads: number; repeats: number },
): Promise<Measurement[]> {
  const rounds = WARM_UP_ROUNDS + repeats;
  const jobFile = join(scratch, `${workload.name}.json`);
  await writeFile(jobFile, JSON.stringify(createJob(workload, { model, threads, rounds })));
  const sides: ReturnType<typeof startSide>[] = [];
  const timings = names.map((): Timing[] => []);
  const rateOf = ({ tokens, seconds }: Timing) => tokens / seconds;
  try {
    for (let round = 0; round < rounds; round++) {
      for (const [index, name] of names.entries()) {
        // Started at its first turn, since a peer may tune itself while it loads.
        sides[index] ??= startSide(name, { jobFile, threads });
        const timing = await at(sides, index).run(round);
        const label = round < WARM_UP_ROUNDS ? 'warm-up' : `${round - WARM_UP_ROUNDS + 1}/${repeats}`;
        console.error(`${workload.name} ${label}: ${name} ${rateOf(timing).toFixed(1)} tokens/s`);
        if (round >= WARM_UP_ROUNDS) at(timings, index).push(timing);
        await sleep(PAUSE_MS);
      }
    }
  } finally {
    await Promise.all(sides.map((side) => side.close()));
  }
  return names.map((side, index) => {
    const rates = at(timings, index).map(rateOf);
    const { peakBytes, setup } = at(at(timings, index), repeats - 1);
    return { side, rate: median(rates), rates, peakBytes, setup };
  });
}

/** One row for each peer, or with no peers one for us alone. */
export function rowsOf(
  name: string,
  measurements: readonly Measurement[],
  detail: (side: Measurement) => unknown,
): Result[] {
  const ours = at(measurements, 0);
  return (measurements.length > 1 ? measurements.slice(1) : [undefined]).map((peer) => ({
    name,
    ours: ours.rate,
    peer: peer?.rate ?? null,
    peerName: peer?.side ?? null,
    unit: 'tokens/s',
    ratio: peer ? ours.rate / peer.rate : null,
    details: { ours: detail(ours), peer: peer ? detail(peer) : null },
  }));
}

export async function compare(
  workload: Workload,
  peers: readonly SideName[],
  context: Omit<BenchContext, 'model'> & { model: string },
): Promise<Result[]> {
  const measurements = await measure(workload, ['temperkit', ...(context.peers ? peers : [])], context);
  return rowsOf(workload.name, measurements, (side) => side);
}
