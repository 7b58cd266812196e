import { at, endlessly, type Task } from '@temperkit/core';

/** Tasks are named by their places in the training set. */
export interface TaskOrderState {
  /** How many groups have been given a task, and those of them whose task was a revisit. */
  taken: number;
  revisits: Record<number, number>;
  /** The tasks whose latest group had a signal, oldest first. */
  waiting: number[];
}

/**
 * The tasks of an RL stage. A group in which every attempt scores alike teaches nothing, and a task that was solved only
 * sometimes is likely to be so again. So up to `share` of the groups go back to such tasks, and the rest take new ones.
 */
export function taskOrder(tasks: readonly Task[], seed: number, share: number, saved?: TaskOrderState) {
  const state: TaskOrderState = structuredClone(saved) ?? { taken: 0, revisits: {}, waiting: [] };
  const places = new Map(tasks.map((task, place) => [task, place]));

  /** From the start, since a resumed pool reads again what it had taken. */
  function* all(): Generator<Task> {
    const fresh = endlessly(tasks, seed);
    for (let index = 0; ; index++) {
      if (index >= state.taken) {
        state.taken = index + 1;
        const place = Math.floor((index + 1) * share) > Math.floor(index * share) ? state.waiting.shift() : undefined;
        if (place !== undefined) state.revisits[index] = place;
      }
      const revisit = state.revisits[index];
      const task = revisit === undefined ? fresh.next().value : at(tasks, revisit);
      if (task) yield task;
    }
  }

  return {
    all,
    isRevisit: (index: number): boolean => index in state.revisits,
    noteSignal(task: Task): void {
      const place = places.get(task);
      if (share > 0 && place !== undefined && !state.waiting.includes(place)) state.waiting.push(place);
    },
    snapshot: (): TaskOrderState => structuredClone(state),
  };
}
