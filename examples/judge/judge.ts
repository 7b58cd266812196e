import { fromOpenAI } from '@temperkit/core/adapters';
import type { GroupGrader } from '@temperkit/environments';
import { groupGrader, guardModel, rubricJudge } from '@temperkit/reward-judge';
import OpenAI from 'openai';

const { JUDGE_URL: baseURL, JUDGE_MODEL: name, JUDGE_KEY: apiKey = 'none' } = process.env;
if (!baseURL || !name)
  throw new Error('Set JUDGE_URL to an OpenAI-compatible API, and JUDGE_MODEL to one of its models.');

const client = new OpenAI({ baseURL, apiKey });
const model = guardModel(fromOpenAI(client, { model: name }), {
  cache: { directory: 'runs/judge-cache', model: `${baseURL} ${name}` },
  maxTotalTokens: 2_000_000,
});

// A reply of more than 1.5 × 600 characters loses without being read.
export default groupGrader(rubricJudge(model), { baseLength: 600 }) satisfies GroupGrader;
