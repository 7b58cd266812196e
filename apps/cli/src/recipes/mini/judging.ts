/** Teaches the cold start to be the judge, and gives the pairs that measure how well it has learned. */
import { type Random, randomInt } from '@temperkit/core';
import type { Split } from '@temperkit/pipeline';
import { createJudge } from '@temperkit/pipeline/internal';
import { type Conversation, scripted } from './demonstrations.ts';
import { splitOf, taskOf } from './tasks/kind.ts';
import { CRITERION, drawLine, type LineProblem, merit, NAMES_THE } from './tasks/lines.ts';

/** An answer's tokens include XTML's framing. */
export const PROTOCOL = { protocol: 'plain', maxCriteria: 2, answerTokens: 24, maxTokens: 40 } as const;
/** So that Yes and No are equally common. */
const SLIP = 0.5;

function drawIn(split: Split, random: Random): LineProblem {
  const problem = drawLine(random);
  return splitOf(problem) === split ? problem : drawIn(split, random);
}

function quoted(prompt: string, label: string): string | undefined {
  const line = prompt.split('\n').find((each) => each.startsWith(`${label}: `));
  return line && JSON.parse(line.slice(label.length + 2));
}

/** The calls that the real protocol makes for one group, each with its true answer. */
export async function judgeLessons(random: Random): Promise<Conversation[]> {
  const problem = drawIn('train', random);
  const model = scripted(({ messages }) => {
    const [response = '', requirement] = ['Response', 'Requirement'].map((label) =>
      quoted(messages.at(-1)?.content ?? '', label),
    );
    const rubric = problem.things.map((thing) => `- ${NAMES_THE}${thing}`).join('\n');
    const verdict = merit({ things: [requirement?.slice(NAMES_THE.length) ?? ''] }, response) ? 'Yes' : 'No';
    if (!requirement) return { role: 'assistant', reasoning_content: '', content: rubric };
    // It thinks as pre-training did. Without that, the skill does not carry over to the protocol.
    return { role: 'assistant', reasoning_content: `${requirement}?${verdict}`, content: verdict };
  });
  const candidates = Array.from({ length: randomInt(random, 2, 4) }, () => problem.line(random, SLIP));
  await createJudge(model, PROTOCOL, true).grade({
    prompt: taskOf(problem).messages,
    criterion: CRITERION,
    candidates,
  });
  return model.heard;
}

/** Two lines on a test task, of which one names more of its things. */
export function truePair(random: Random): { prompt: string; chosen: string; rejected: string; criterion: string } {
  const problem = drawIn('test', random);
  const [a, b] = [problem.line(random, SLIP), problem.line(random, SLIP)];
  const lead = merit(problem, a) - merit(problem, b);
  if (lead === 0) return truePair(random);
  return { prompt: problem.prompt, chosen: lead > 0 ? a : b, rejected: lead > 0 ? b : a, criterion: CRITERION };
}

/** For pre-training, the same skill with no protocol round it. */
export function checkedLine(random: Random): { prompt: string; completion: string } {
  const problem = drawIn('train', random);
  const line = problem.line(random, SLIP);
  const checks = problem.things.map(
    (thing) => `${NAMES_THE}${thing}?${merit({ things: [thing] }, line) ? 'Yes' : 'No'}`,
  );
  return { prompt: `${problem.prompt}\n${line}`, completion: checks.join('\n') };
}
