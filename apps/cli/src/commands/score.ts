import { type ChatFormat, encodeConversation } from '@temperkit/chat';
import { at, InputError, maskedPositions, mediaOf, type ScoreRequest } from '@temperkit/core';
import { readMessages } from '@temperkit/data';
import { declaredTools } from '@temperkit/pipeline/internal';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { formatOf } from '../open-model.ts';
import {
  findModel,
  type ModelOptions,
  quantizeOption,
  splitImagesOption,
  templateOption,
  withModelOptions,
} from '../options.ts';
import { table } from '../terminal/text.ts';

interface Options extends ModelOptions {
  tokens?: number[];
  messages?: string;
}

function tokenIds(text: string): number[] {
  const parts = text
    .trim()
    .replace(/^\[\s*(.*?)\s*\]$/s, '$1')
    .split(/\s*,\s*|\s+/);
  if (parts.every((part) => /^\d{1,9}$/.test(part))) return parts.map(Number);
  throw new InvalidArgumentError('Expected token ids with commas between them, such as 1,2,3.');
}

/** The last assistant turn, with its end token, after the prompt that it would be sampled from. */
async function lastReplyIn(file: string, format: ChatFormat, signal: AbortSignal): Promise<ScoreRequest> {
  const { messages, tools } = await readMessages(file, { signal });
  const last = messages.findLastIndex(({ role }) => role === 'assistant');
  const turns = messages.slice(0, last + 1).map((turn, index) => {
    return turn.role === 'assistant' ? { ...turn, weight: index < last ? (0 as const) : undefined } : turn;
  });
  const [span] = encodeConversation(format, turns, { tools: tools && declaredTools(turns, tools) });
  if (!span) throw new InputError(`${file} has no assistant turn after a prompt. Add the reply to score.`);
  return { tokens: span.tokens, ...mediaOf(span), positions: maskedPositions(span.mask) };
}

const HELP = `
Prints the log-probability of each token after the first. With --tokens the model's folder needs no tokenizer. With
--messages it scores the last assistant turn, up to its end token.

With --json it prints \`{ logprobs }\`, and with --messages also the reply's \`tokens\`.`;

export function scoreCommand(program: Command): void {
  const command = withModelOptions(program.command('score').addOption(quantizeOption()))
    .summary("print the log-probability of each token after the first, or of a conversation's last reply")
    .description(unwrapped(HELP))
    .addOption(new Option('--tokens <ids>', 'token ids, such as 1,2,3').argParser(tokenIds).conflicts('messages'))
    .option(
      '--messages <file>',
      "a JSON list of messages in OpenAI's shape, or { messages, tools }. An image may be a file, named from this file's folder",
    )
    .addOption(templateOption())
    .addOption(splitImagesOption());

  command.action((options: Options) =>
    withContext(command, async ({ signal, print, startRuntime }) => {
      const { tokens: given = [], messages: file } = options;
      if (file === undefined && given.length === 0) {
        throw new InputError('There is nothing to score. Give --tokens or --messages.');
      }
      const found = await findModel(options);
      const { base, checkpoint, qat, quantize } = found;
      const runtime = await startRuntime(options);
      const { directory } = await runtime.describe(base, { signal });
      const request: ScoreRequest =
        file === undefined
          ? { tokens: given }
          : await lastReplyIn(file, await formatOf(directory, found, options), signal);
      const model = await runtime.open({ base, checkpoint, qat, quantize, draft: false });
      const logprobs = [...(await model.score(request))];
      const positions = logprobs.map((_, i) => request.positions?.[i] ?? i + 1);
      const tokens = positions.map((position) => at(request.tokens, position));
      const rows = logprobs.map((value, i) => [String(positions[i]), String(tokens[i]), value.toFixed(6)]);
      print({ ...(file !== undefined && { tokens }), logprobs }, () =>
        table([['position', 'token', 'logprob'], ...rows], 0),
      );
    }),
  );
}
