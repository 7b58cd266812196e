/** SFT, then group RL with partial rollouts under a token budget. Kill it, and run it again: it resumes. */
import { applyBudget } from '@temperkit/budget-control';
import { encodeConversation, loadChatFormat } from '@temperkit/chat';
import { endlessly } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { numberEnvironment } from '@temperkit/environments';
import { readReport, writeReport } from '@temperkit/report';
import { groupAdvantages, policyRow, sftRow } from '@temperkit/rl';
import { createDomain, logLineOf, startRounds } from '@temperkit/rollouts';
import { runStages, type TrainerEvent, trainingStage } from '@temperkit/trainer';
import { demonstrations, tasks, toyModel } from './toy.ts';

const [out = 'runs/custom'] = process.argv.slice(2);
const base = await toyModel(`${out}-base`); // Any Hugging Face folder with a chat template would do.
const [runtime, format] = [createRuntime(), await loadChatFormat(base)];
const domain = createDomain({ environment: numberEnvironment() });
const assigned = tasks.map((task) => ({ domain, task }));

const sft = trainingStage({
  ...{ id: 'sft', from: null, steps: 150, optimizer: { learningRate: 3e-3 } },
  rows: () => ({
    next: async (step) => ({
      rows: demonstrations(step).flatMap((one) => encodeConversation(format, one).map(sftRow)),
    }),
  }),
});

const rl = trainingStage({
  ...{ id: 'rl', from: 'sft', steps: 80, optimizer: { learningRate: 3e-4 } },
  rows(sampler, restore, { signal }) {
    // A round ends when three quarters of its attempts have. The rest are paused, and go on in the next.
    const sizes = { groups: 8, groupSize: 8, lambda: 0.75, maxTokens: 24 };
    const rounds = startRounds({ sampler, format, assignments: endlessly(assigned, 0), ...sizes, restore, signal });
    async function next() {
      const { groups, metrics } = await rounds.next();
      const rows = groups.flatMap(({ attempts }) => {
        const advantages = groupAdvantages(attempts.map((one) => applyBudget({ ...one, budget: 10, multiplier: 1 })));
        return attempts.flatMap(({ trajectory: { spans } }, i) => {
          const advantage = advantages[i];
          return advantage ? spans.map((span) => policyRow(span, { advantage, temperature: 1 })) : [];
        });
      });
      return { rows, metrics, groups: groups.map(logLineOf) };
    }
    return { ...rounds, next };
  },
});

function onEvent(event: TrainerEvent): void {
  if (event.type !== 'step' || event.stage !== 'rl') return;
  console.log(
    `step ${event.step}: ${event.metrics.reward?.toFixed(2)} right, ${event.metrics.tokens?.toFixed(2)} tokens`,
  );
}
const checkpoints = { everySteps: 20 };
await runStages({ stages: [sft, rl], runtime, base, out, checkpoints, onEvent }).finally(() => runtime.close());
await writeReport(await readReport(out), `${out}/report.html`);
