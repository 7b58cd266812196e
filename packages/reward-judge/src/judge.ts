import { type ChatModel, EFFORTS, parseInput } from '@temperkit/core';
import { z } from 'zod';
import { requireChatModel } from './chat-model.ts';
import { type GroupJudge, judgeBy } from './group-judge.ts';
import { choice } from './protocol/choice.ts';
import { jsonStyle } from './protocol/json-style.ts';
import { onePrompt } from './protocol/one-prompt.ts';
import { plainStyle } from './protocol/plain-style.ts';
import { rubricFirst } from './protocol/rubric-first.ts';
import { MANNERS } from './protocol/tool-use.ts';
import { rubricSchema, toRubric } from './scorepad.ts';

const commonSchema = z.strictObject({
  /** A candidate longer than σ × the group's `baseLength` or `baseTokens` loses, unread. */
  sigma: z.number().positive().default(1.5),
  /** A group with no candidate within the limit is a failure, since that points to a wrong limit. Or the shorter wins. */
  allTooLong: z.enum(['fail', 'rank']).default('fail'),
  bracket: z.enum(['full', 'sparse']).default('full'),
  /** Draws the sparse bracket. */
  seed: z.int().default(0),
  /** Replies that may be asked for, until one can be read. */
  tries: z.int().min(1).default(3),
  /** Sent only if set, since reasoning models refuse one. */
  temperature: z.number().min(0).optional(),
  /** The longest reply, thinking included. By default 4,096, or 256 in the plain style. */
  maxTokens: z.int().min(1).optional(),
  effort: z.enum(EFFORTS).optional(),
  /** Sends a strict JSON schema with each question, for a model that can be held to one. The plain style has none. */
  constrain: z.boolean().default(false),
});

const rubricJudgeSchema = commonSchema.extend({
  /** `plain` is for small models, which can neither write JSON nor call tools. */
  style: z.enum(['json', 'plain']).default('json'),
  /** `score` holds no tournament: each candidate gets its own total on the rubric. */
  reward: z.enum(['winRate', 'score']).default('winRate'),
  /** Your own criteria, in place of those that the model would write for each group. */
  rubric: rubricSchema.optional(),
  maxCriteria: z.int().min(1).max(20).default(5),
  /** The longest Yes or No in the plain style. Raise it for a model that thinks first. */
  answerTokens: z.int().min(1).default(4),
  /** Tools are used by writing `RUN:` and `READ:` lines. By default in the plain style only. */
  textTools: z.boolean().optional(),
  /** In one inspection. */
  maxToolCalls: z.int().min(1).default(8),
  commandTimeoutMs: z.int().min(1).default(30_000),
});

const choiceSchema = commonSchema.pick({ sigma: true, allTooLong: true, bracket: true, seed: true });

export type ChoiceJudgeOptions = z.input<typeof choiceSchema>;
export type OnePromptJudgeOptions = z.input<typeof commonSchema>;
export type RubricJudgeOptions = z.input<typeof rubricJudgeSchema>;

/** A judge that inspects the candidates, writes one rubric for the group, and scores by it. Code gives the verdict. */
export function rubricJudge(model: ChatModel, options: RubricJudgeOptions = {}): GroupJudge {
  requireChatModel(model, 'rubricJudge');
  const settings = parseInput(rubricJudgeSchema, options, 'rubricJudge');
  const isPlain = settings.style === 'plain';
  const { maxCriteria, answerTokens, textTools = isPlain, maxTokens = isPlain ? 256 : 4096 } = settings;
  const style = isPlain ? plainStyle(maxCriteria, answerTokens) : jsonStyle(maxCriteria);
  const manner = MANNERS[textTools ? 'text' : settings.constrain ? 'json' : 'calls'];
  const rubric = settings.rubric && toRubric(settings.rubric);
  return judgeBy(rubricFirst(style, { ...settings, manner, rubric }), model, { ...settings, maxTokens });
}

/** The baseline to calibrate against: the same tournament, with the model simply asked who won. */
export function onePromptJudge(model: ChatModel, options: OnePromptJudgeOptions = {}): GroupJudge {
  requireChatModel(model, 'onePromptJudge');
  const { maxTokens = 4096, ...settings } = parseInput(commonSchema, options, 'onePromptJudge');
  return judgeBy(onePrompt(settings), model, { ...settings, maxTokens, reward: 'winRate' });
}

/** For a small model: the verdict is read from its probabilities for "A" and "B", over both orders. It writes nothing. */
export function choiceJudge(model: ChatModel, options: ChoiceJudgeOptions = {}): GroupJudge {
  requireChatModel(model, 'choiceJudge');
  const settings = parseInput(choiceSchema, options, 'choiceJudge');
  return judgeBy(choice, model, { ...settings, tries: 1, maxTokens: 1, constrain: false, reward: 'winRate' });
}
