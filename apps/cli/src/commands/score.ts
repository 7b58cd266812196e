import { at } from '@temperkit/core';
import { type Command, InvalidArgumentError } from 'commander';
import { withContext } from '../context.ts';
import { findModel, type ModelOptions, quantizeOption, withModelOptions } from '../options.ts';
import { table } from '../terminal/text.ts';

function tokenIds(text: string): number[] {
  const parts = text
    .trim()
    .replace(/^\[\s*(.*?)\s*\]$/s, '$1')
    .split(/\s*,\s*|\s+/);
  if (parts.every((part) => /^\d{1,9}$/.test(part))) return parts.map(Number);
  throw new InvalidArgumentError('Expected token ids with commas between them, such as 1,2,3.');
}

export function scoreCommand(program: Command): void {
  const command = withModelOptions(program.command('score').addOption(quantizeOption()))
    .description('print the log-probability of each token after the first')
    .requiredOption('--tokens <ids>', 'token ids, such as 1,2,3', tokenIds);

  command.action((options: ModelOptions & { tokens: number[] }) =>
    withContext(command, async ({ signal, print, startRuntime }) => {
      const { tokens } = options;
      const { base, checkpoint, qat, quantize } = await findModel(options);
      const runtime = await startRuntime(options);
      await runtime.describe(base, { signal });
      const model = await runtime.open({ base, checkpoint, qat, quantize, draft: false });
      const logprobs = [...(await model.score({ tokens }))];
      const rows = logprobs.map((value, i) => [String(i + 1), String(at(tokens, i + 1)), value.toFixed(6)]);
      print({ logprobs }, () => table([['position', 'token', 'logprob'], ...rows], 0));
    }),
  );
}
