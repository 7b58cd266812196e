import { basename, resolve } from 'node:path';
import { type ChatRequest, EFFORTS, InputError, messageOf } from '@temperkit/core';
import { secretIn } from '@temperkit/core/node';
import { DEFAULT_LIMITS, parseOrigin, startGateway } from '@temperkit/gateway';
import { isLoopback } from '@temperkit/gateway/http';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { untilInterrupted } from '../interrupts.ts';
import { openModel } from '../open-model.ts';
import {
  count,
  type DraftFlags,
  type ModelOptions,
  port,
  quantizeOption,
  repeated,
  share,
  splitImagesOption,
  temperature,
  templateOption,
  whole,
  withDraftOptions,
  withModelOptions,
} from '../options.ts';

interface Options extends ModelOptions, DraftFlags, Pick<ChatRequest, 'effort' | 'temperature' | 'topP'> {
  host: string;
  port: number;
  keyEnv?: string;
  cors?: string[];
  name?: string;
  maxTokens: number;
  maxRunning: number;
  maxQueued: number;
  maxBody?: number;
}

const HELP = `
Serves a model over OpenAI's and Anthropic's APIs until Ctrl-C.

With --json it prints \`{ url }\`.`;

export function serveCommand(program: Command): void {
  const command = withDraftOptions(withModelOptions(program.command('serve').addOption(quantizeOption())))
    .summary("serve a model over OpenAI's and Anthropic's APIs")
    .description(unwrapped(HELP))
    .option('--port <n>', 'the port to listen on, where 0 takes a free one', port, 8000)
    .option('--host <address>', 'the address to listen on; any but loopback needs --key-env', '127.0.0.1')
    .option('--key-env <name>', 'the environment variable that holds the key which clients must send')
    .option('--cors <origin>', 'let pages of this origin call it, such as http://localhost:5173 (repeatable)', repeated)
    .option('--name <name>', 'what replies call the model (default: the last part of --model)')
    .addOption(templateOption())
    .addOption(splitImagesOption())
    .addOption(new Option('--effort <effort>', 'the effort for requests that give none').choices(EFFORTS))
    .option(
      '--temperature <t>',
      'the temperature for requests that give none (default: 1, or 0 under model.decodeGreedily)',
      temperature,
    )
    .option('--top-p <p>', 'the top-p for requests that give none', share, 1)
    .option('--max-tokens <n>', 'the most tokens in a reply', count, DEFAULT_LIMITS.maxTokens)
    .option('--max-running <n>', 'calls that sample at once', count, DEFAULT_LIMITS.running)
    .option('--max-queued <n>', 'calls that wait; any more get the status 429', whole, DEFAULT_LIMITS.queued)
    .option('--max-body <bytes>', 'the largest request (default: 8 MiB, or 48 for a model that reads images)', count);

  command.action((options: Options) =>
    withContext(command, async (context) => {
      const { json, signal, progress, print } = context;
      const { host, port, keyEnv, name = basename(resolve(options.model)), effort, topP } = options;
      const apiKey = keyEnv === undefined ? undefined : secretIn(keyEnv, '--key-env');
      if (!apiKey && !isLoopback(host)) {
        throw new InputError(`On ${host}, whoever reaches the port could use your model. Add --key-env NAME.`);
      }
      // Before the model loads, which can take minutes.
      const cors = options.cors?.map(parseOrigin);
      const { maxTokens, maxRunning: running, maxQueued: queued, maxBody: bodyBytes } = options;
      const model = await openModel(options, context);
      const { temperature = model.format.greedy ? 0 : 1 } = options;
      const gateway = await startGateway({
        ...model,
        ...{ host, port, apiKey, cors, name },
        defaults: { effort, temperature, topP },
        limits: { maxTokens, running, queued, bodyBytes },
        onError: (error) => progress.say(`A call failed: ${messageOf(error)}`),
      });
      progress.say(`Serving ${name} at ${gateway.url}/v1. Ctrl-C stops.`);
      if (json) print({ url: gateway.url }, () => []);
      await untilInterrupted(signal).finally(gateway.close);
    }),
  );
}
