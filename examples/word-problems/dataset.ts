import { at, type Message } from '@temperkit/core';
import { writeDrills } from './drills.ts';
import { type SplitSizes, splitStories } from './split.ts';
import { groupStories } from './stories.ts';
import type { Problem } from './svamp.ts';
import { STYLES, type Style, writeThinking } from './thinking.ts';

export interface TaskRow {
  id: string;
  prompt: string;
  answer: string;
  /** The id of the story's first problem. */
  story: string;
}

export interface SftRow {
  id: string;
  story: string;
  style: Style;
  messages: Message[];
}

export type Dataset = Record<'train' | 'validation' | 'test', TaskRow[]> & {
  sft: SftRow[];
  drills: Pick<SftRow, 'id' | 'messages'>[];
};

const SIZES: SplitSizes = { test: 200, validation: 120 };

function demonstrate(problem: Problem & { story: string }): SftRow[] {
  const { id, story, prompt, answer } = problem;
  return STYLES.map((style) => ({
    id: `${id}-${style}`,
    story,
    style,
    messages: [
      { role: 'user', content: prompt },
      { role: 'assistant', reasoning_content: writeThinking(problem, style), content: `The answer is ${answer}.` },
    ],
  }));
}

/** The rows of each file, in the source's order, which mixes the stories. Only training equations are written out. */
export function buildDataset(problems: readonly Problem[], sizes = SIZES): Dataset {
  const split = splitStories(groupStories(problems), sizes);
  const membersOf = (stories: readonly Problem[][]): (Problem & { story: string })[] =>
    problems.flatMap((problem) => {
      const story = stories.find((members) => members.includes(problem));
      return story ? { ...problem, story: at(story, 0).id } : [];
    });
  const tasksOf = (stories: readonly Problem[][]): TaskRow[] =>
    membersOf(stories).map(({ id, prompt, answer, story }) => ({ id, prompt, answer: String(answer), story }));
  return {
    train: tasksOf(split.train),
    validation: tasksOf(split.validation),
    test: tasksOf(split.test),
    sft: membersOf(split.train).flatMap(demonstrate),
    drills: writeDrills(membersOf(split.train).map(({ equation }) => equation)),
  };
}
