import type { MlflowOptions } from '@temperkit/trainer';
import type { Recipe } from '../recipe/schema.ts';
import type { Summary } from '../results/summary.ts';

/** A recipe's `mlflow`, with the final evaluation as `eval/DOMAIN/MODEL[/EFFORT][/HARNESSES]/DECODING`. */
export function mlflowOf({ mlflow }: Recipe): MlflowOptions | undefined {
  return (
    mlflow && {
      ...mlflow,
      results: (summary) =>
        Object.fromEntries(
          (summary as Summary).evals.map(({ domain, model, effort, harnesses, decoding, score }) => [
            ['eval', domain, model, effort, harnesses, decoding].filter(Boolean).join('/'),
            score,
          ]),
        ),
    }
  );
}
