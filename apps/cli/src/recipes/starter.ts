import { createRandom, jsonLines, pick, shuffled } from '@temperkit/core';
import { recipeJsonSchema } from '@temperkit/pipeline';

const recipe = (model: string): string => `# yaml-language-server: $schema=recipe.schema.json
# Paths are relative to this file. Every stage is optional: delete what you do not need.
model:
  base: ${JSON.stringify(model)}
  lora: { rank: 16 } # without this, every weight is trained

domains:
  arithmetic:
    train: data/train.jsonl
    validation: data/validation.jsonl # checkpoints are chosen on these
    test: data/test.jsonl
    verifier: number # or, to grade with your own code, reward: reward.ts

# The cold start imitates demonstrations. Mix their lengths, so that RL has efforts to choose from.
sft:
  data: data/demonstrations.jsonl
  validation: 0.1

rollouts:
  groups: 6 # tasks in a step
  groupSize: 4 # attempts at each
  maxTokens: 64

# One expert for each effort. A multiplier scales a task's budget: the length of the cold start's correct replies.
# The sizes here are for a first run of a few minutes. A real one needs more data and tens of steps.
rl:
  steps: 10
  annealSteps: 4
  efforts:
    max: { multiplier: null }
    low: { multiplier: 0.8, startMultiplier: 1.2 }

# The experts are distilled into one model that takes an effort. To tell the efforts apart, it needs more steps than these.
mopd:
  steps: 4
  sft: { steps: 16, batchSize: 8, learningRate: 1.5e-4 }

eval: { samples: 1 }
`;

const REWARD = `import { checkNumber, type RewardInput } from '@temperkit/environments';

/**
 * A start for your own grader. To use it, put \`reward: reward.ts\` in the recipe in place of \`verifier\`.
 *
 * It grades one attempt from 0 to 1, and null leaves the attempt out. \`reply\` is the final reply without its thinking,
 * and \`task.metadata\` holds the row's other columns.
 */
export default async function reward({ task: { answer = '' }, reply, trajectory }: RewardInput) {
  // Paying 0 for an answer that no reply can match would hide the mistake.
  if (!checkNumber(answer, answer)) throw new Error(\`the answer "\${answer}" is not a number\`);
  return trajectory.stopReason === 'stop' && checkNumber(reply, answer) ? 1 : 0;
}
`;

const THINGS = ['pencils', 'apples', 'stamps', 'marbles', 'coins', 'bolts'];

/** No two of these have the same numbers. */
function problems() {
  const random = createRandom(0);
  return shuffled([...Array(90 * 8).keys()], random).map((pair, index) => {
    const [start, change, things] = [10 + (pair % 90), 2 + Math.floor(pair / 90), pick(THINGS, random)];
    const [verb, sign, answer] = random() < 0.5 ? ['added', '+', start + change] : ['taken out', '-', start - change];
    const equation = `${start} ${sign} ${change} = ${answer}`;
    return {
      question: `A box holds ${start} ${things}. Then ${change} are ${verb}. How many ${things} are in the box now?`,
      answer: String(answer),
      thinking: index % 2 ? equation : `There were ${start}, and ${change} are ${verb}. So ${equation}.`,
    };
  });
}

/** The files of a new project, by path. */
export function starterProject(model: string): Record<string, string> {
  const all = problems();
  const tasks = (from: number, to: number) =>
    jsonLines(all.slice(from, to).map(({ question, answer }) => ({ question, answer })));
  const demonstrations = all.slice(0, 200).map(({ question, answer, thinking }) => ({
    messages: [
      { role: 'user', content: question },
      { role: 'assistant', content: `<think>${thinking}</think>${answer}` },
    ],
  }));
  return {
    'recipe.yaml': recipe(model),
    'recipe.schema.json': `${JSON.stringify(recipeJsonSchema())}\n`,
    'reward.ts': REWARD,
    'data/demonstrations.jsonl': jsonLines(demonstrations),
    'data/train.jsonl': tasks(200, 400),
    'data/validation.jsonl': tasks(400, 460),
    'data/test.jsonl': tasks(460, 560),
  };
}
