import { at, createRandom, jsonLines, randomInt } from '@temperkit/core';
import { recipeJsonSchema } from '@temperkit/pipeline';

const recipe = (model: string): string => `# yaml-language-server: $schema=recipe.schema.json
# Paths are relative to this file. Every stage is optional: delete what you do not need.
model: ${JSON.stringify(model)}

domains:
  arithmetic:
    train: data/train.jsonl
    validation: data/validation.jsonl # checkpoints are chosen on these
    test: data/test.jsonl
    verifier: number # or, to grade with your own code, reward: reward.ts

# The cold start imitates demonstrations. Mix their lengths, so that RL has efforts to choose from.
sft:
  data: data/demonstrations.jsonl
  epochs: 3
  batchSize: 4

rollouts:
  groups: 4 # tasks a step
  groupSize: 4 # attempts at each
  maxTokens: 64

# One expert for each effort. A multiplier scales a task's budget: the length of the cold start's correct replies.
# The sizes here are for a first run of a few minutes. A real one needs more data and tens of steps.
rl:
  steps: 4
  annealSteps: 2
  efforts:
    max: { multiplier: null }
    low: { multiplier: 0.8, startMultiplier: 1.2 }

# The experts are distilled into one model that takes an effort.
mopd:
  steps: 2
  sft: { steps: 6, batchSize: 8 }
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

/** No two of these are alike, since each has its own first number. */
function problems(count: number) {
  const random = createRandom(0);
  return Array.from({ length: count }, (_, index) => {
    const [start, change] = [10 + ((index * 37) % count), randomInt(random, 2, 9)];
    const things = at(THINGS, randomInt(random, 0, THINGS.length - 1));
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
  const all = problems(96);
  const tasks = (from: number, to: number) =>
    jsonLines(all.slice(from, to).map(({ question, answer }) => ({ question, answer })));
  const demonstrations = all.slice(0, 48).map(({ question, answer, thinking }) => ({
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
    'data/train.jsonl': tasks(48, 72),
    'data/validation.jsonl': tasks(72, 84),
    'data/test.jsonl': tasks(84, 96),
  };
}
