import { at } from '@temperkit/core';
import { type CardFacts, isDatasetAddress, parseDatasetAddress } from '@temperkit/hub';
import { dataFilesOf } from '../recipe/data-files.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { EvalResult, Summary } from '../results/summary.ts';

function scoresOf({ evals, model }: Summary): CardFacts['scores'] {
  if (evals.length === 0) return undefined;
  const judged = evals.some(({ judged }) => judged)
    ? " A judge's part of a score is a win rate against the cold start."
    : '';
  const rowOf = ({ model, domain, harnesses, effort, decoding, n, score, ci95 }: EvalResult): string[] => [
    ...[model, harnesses ? `${domain} (${harnesses} harnesses)` : domain, effort ?? '-', decoding, String(n)],
    ...[score.toFixed(3), ci95.map((end) => end.toFixed(3)).join(' to ')],
  ];
  return {
    note:
      `Mean rewards on the run's ${at(evals, 0).split} tasks, as temperkit measured them before any conversion to ` +
      `another format. The run's final model is "${model.name}".${judged}`,
    rows: [['Model', 'Domain', 'Effort', 'Decoding', 'Tasks', 'Score', '95% interval'], ...evals.map(rowOf)],
  };
}

/** What a finished run tells a model card. Data on this machine goes unnamed. */
export function cardFactsOf(recipe: Recipe, summary: Summary): CardFacts {
  const trainedOn = dataFilesOf(recipe).filter(({ file, split }) => split === 'train' && isDatasetAddress(file));
  const stages = summary.stages.map(({ id, steps }) => `${id} (${steps} steps)`).join(', ');
  return {
    base: recipe.model.base,
    datasets: [...new Set(trainedOn.map(({ file }) => parseDatasetAddress(file).name))],
    training:
      stages && `It was trained with temperkit${recipe.model.lora ? ' and LoRA' : ''}, in the stages ${stages}.`,
    scores: scoresOf(summary),
  };
}
