import { InputError } from '@temperkit/core';
import { createJudge, PROTOCOLS, type ProtocolSettings } from '@temperkit/pipeline/internal';
import type { GroupJudge, Prices, Usage } from '@temperkit/reward-judge';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Context } from '../context.ts';
import {
  checkpointOption,
  count,
  positive,
  quantizeOption,
  repeated,
  temperature,
  templateOption,
  whole,
  withEngineOptions,
} from '../options.ts';
import { openSource, type SourceOptions } from './model.ts';

export interface JudgeOptions extends SourceOptions, ProtocolSettings {
  cache?: string;
}

export interface OpenJudge {
  judge: GroupJudge;
  /** `null` for a judge that a file has set up, which keeps its own accounts. */
  usage(): Usage | null;
}

function prices(text: string): Prices {
  const [, input, output] = /^\s*(\d*\.?\d+)\s*,\s*(\d*\.?\d+)\s*$/.exec(text) ?? [];
  if (input === undefined) throw new InvalidArgumentError('Expected two prices, such as 0.15,0.6.');
  return { input: Number(input), output: Number(output) };
}

/** None has a default here, so that one given with a ready-made judge can be refused instead of ignored. */
const tuning = (): Option[] => [
  new Option('--protocol <name>', 'how the judge is asked (default: rubric, or plain for a local model)').choices(
    PROTOCOLS,
  ),
  new Option('--constrain', 'hold each reply to a JSON schema (default: if local)'),
  new Option('--no-constrain', 'ask for that form without enforcing it'),
  new Option(
    '--rubric <criterion>',
    'a criterion of your own, in place of those that the judge writes; repeatable',
  ).argParser(repeated),
  new Option('--max-criteria <n>', 'the most criteria in a rubric (default: 5)').argParser(count),
  new Option('--sigma <x>', 'a candidate longer than this times the base length loses (default: 1.5)').argParser(
    positive,
  ),
  new Option('--bracket <kind>', 'which pairs are compared, where sparse suits large groups (default: full)').choices([
    'full',
    'sparse',
  ]),
  new Option('--temperature <t>', "the judge's temperature (default: none is sent, or 0 if local)").argParser(
    temperature,
  ),
  new Option(
    '--max-tokens <n>',
    "the most tokens in one of the judge's replies (default: 4096, or 256 if local or plain)",
  ).argParser(count),
  new Option('--answer-tokens <n>', 'the most tokens in a Yes or No of the plain protocol (default: 4)').argParser(
    count,
  ),
  new Option('--concurrency <n>', 'calls at once (default: 8)').argParser(count),
  new Option('--timeout <seconds>', 'how long one call may take (default: 120, or 900 if local)').argParser(positive),
  new Option('--retries <n>', 'retries of a call that fails (default: 4)').argParser(whole),
  new Option('--cache <dir>', 'keep replies here, and never ask for one twice'),
  new Option('--prices <input,output>', 'the prices of a million tokens read, and of a million written').argParser(
    prices,
  ),
  new Option('--max-cost <amount>', 'stop before this much is spent; needs --prices').argParser(positive),
  new Option('--max-total-tokens <n>', 'stop before this many tokens are read and written').argParser(count),
];

export function withJudgeOptions(command: Command): Command {
  const local = ['checkpoint', 'quantize', 'template', 'backend', 'device', 'threads'];
  command
    .addOption(
      new Option(
        '--judge <file>',
        'a file whose default export is a chat model, or a whole judge with its own settings',
      ).conflicts(['url', 'model', ...local]),
    )
    .addOption(new Option('--url <url>', 'the base of an OpenAI-compatible API').conflicts(local))
    .option(
      '--model <model>',
      "with --url, the model's name; else a Hugging Face folder, a name on the hub, or a run folder",
    )
    .option('--key-env <name>', "the environment variable that holds the API's key (default: no key)")
    .option('--legacy-max-tokens', 'send max_tokens, for a server that lacks max_completion_tokens');
  for (const option of [...tuning(), checkpointOption(), quantizeOption(), templateOption()]) command.addOption(option);
  return withEngineOptions(command);
}

export async function openJudge(options: JudgeOptions, context: Context): Promise<OpenJudge> {
  if (options.maxCost !== undefined && !options.prices) throw new InputError('--max-cost needs --prices INPUT,OUTPUT.');
  const source = await openSource(options, context);
  if ('judge' in source) {
    // Prices are also what a dry run multiplies by.
    const given = tuning().filter((option) => Object.hasOwn(options, option.attributeName()));
    const unused = given.find(({ long }) => !(options.dryRun && long === '--prices'));
    if (!unused) return { judge: source.judge, usage: () => null };
    throw new InputError(
      `${options.judge} exports a whole judge, so ${unused.long} would do nothing. Set it in that file.`,
    );
  }

  const { model } = source.open({ cache: options.dryRun ? undefined : options.cache });
  return { judge: createJudge(model, options, source.isLocal), usage: model.usage };
}
