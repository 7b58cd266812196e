/** The report's headline figures. Each is null unless it was measured. */
import type { Line } from './lines.ts';
import type { Outcome } from './step.ts';

const BANDWIDTH_SHARE = 0.7;

const rateOf = ({ tokensPerSecond = 0 }: Line): number => tokensPerSecond;

function fastest(outcome: Outcome | undefined, workload: string): Line | undefined {
  const lines = (outcome?.results ?? []).filter((line) => line.workload === workload);
  return lines.sort((a, b) => rateOf(b) - rateOf(a))[0];
}

export function targetsOf({ speed, pytorch }: Record<string, Outcome>) {
  // The peer is named, since time may have run out before its fastest set-up.
  const raceAt = (workload: string) => {
    const [ours, theirs] = [fastest(speed, workload), fastest(pytorch, workload)];
    return { measured: ours && theirs ? rateOf(ours) / rateOf(theirs) : null, peer: theirs?.setup };
  };
  return {
    decodingShareOfBandwidth: { target: BANDWIDTH_SHARE, measured: fastest(speed, 'decode-1')?.bandwidthShare ?? null },
    trainingOverPyTorch: { target: 1, ...raceAt('train') },
    decodingOverPyTorch: raceAt('decode-1'),
  };
}
