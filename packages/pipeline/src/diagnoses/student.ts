import type { Diagnosis } from '@temperkit/trainer';
import type { EvalResult } from '../results/summary.ts';
import { diagnosis, fixed } from './diagnosis.ts';

const LEAST_SCORE = 0.1;
const KEPT_SHARE = 0.5;

/** Each domain and effort in which the student has lost most of its teacher's score, beyond what chance explains. */
export function diagnoseStudent(evals: readonly EvalResult[]): Diagnosis[] {
  const rows = evals.filter(({ decoding, harnesses }) => decoding === evals[0]?.decoding && harnesses !== 'held-out');
  return rows.flatMap(({ model, domain, effort, score, ci95 }) => {
    const teacher = rows.find((row) => row.model === 'expert' && row.domain === domain && row.effort === effort);
    if (model !== 'student' || !teacher || teacher.score < LEAST_SCORE) return [];
    if (score >= KEPT_SHARE * teacher.score || ci95[1] >= teacher.score) return [];
    const text =
      `In ${domain}${effort ? ` at ${effort} effort` : ''} the student scores ${fixed(score)}, and its teacher ` +
      `${fixed(teacher.score)}. Raise mopd.sft.steps, or lower mopd.learningRate.`;
    return diagnosis('student-behind-teacher', { stage: 'mopd', setting: 'mopd.sft.steps' }, text);
  });
}
