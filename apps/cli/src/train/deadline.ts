/**
 * Ends a stage in time, by the pace that it really has.
 *
 * A stage's rate is level until its decay, so until then its number of steps can be cut without changing those that it
 * has taken. The run is stopped at the last such moment, and resumed with fewer. Its recipe then repeats it exactly.
 */
import type { RunEvent } from '@temperkit/pipeline';

export interface Deadline {
  /** In seconds, on the clock of `now`. */
  end: number;
  now(): number;
  /** The share of the steps over which the rate falls. */
  decayShare: number;
  /** The time for all that follows the last step, given that of one validation. */
  closingSeconds(validationSeconds: number): number;
}

/** Returns a function that passes events on with the steps that are expected. It calls `cut` with those to stop at, and a validation's time. */
export function watchPace(
  deadline: Deadline,
  cut: (steps: number, validationSeconds: number) => void,
): (event: RunEvent) => RunEvent {
  const { end, now, decayShare, closingSeconds } = deadline;
  let [first, latest, validationSeconds] = [{ step: 0, at: now() }, now(), 0];
  let hasTrained = false;
  return (event) => {
    const time = now();
    if (event.type === 'stage') [first, latest] = [{ step: event.step, at: time }, time];
    if (event.type === 'validation') {
      // The latest is the best guess, since replies change in length.
      validationSeconds = time - latest;
      if (event.validation.step === first.step) first.at = time;
      latest = time;
    }
    if (event.type !== 'step') return event;
    latest = time;
    const { step, steps, metrics } = event;
    hasTrained ||= first.step > 0 || Boolean(metrics.trainedTokens);
    const pace = (time - first.at) / (step - first.step);
    // Steps that trained nothing are not saved, so a run that is cut there begins again, with one.
    const closing = closingSeconds(validationSeconds) + (hasTrained ? 0 : validationSeconds + pace);
    const affordable = step + Math.floor((end - closing - time) / pace);
    /** The fewest steps under which the first `taken` are all at the level rate. */
    const fewest = (taken: number): number => Math.max(taken, Math.ceil((taken - 1) / (1 - decayShare)));
    const expected = Math.min(steps, Math.max(affordable, fewest(step)));
    const isLastChance = fewest(step + 1) > Math.min(affordable, steps - 1);
    if (expected < steps && isLastChance) cut(hasTrained ? expected : 1, validationSeconds);
    return { ...event, steps: expected, secondsLeft: (expected - step) * pace };
  };
}
