import { randomInt } from 'node:crypto';
import { createInterface } from 'node:readline';
import { addAbortSignal } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { createRecorder } from '@temperkit/chat';
import {
  type ChatRequest,
  type ChatResponse,
  EFFORTS,
  fromParts,
  InputError,
  type Message,
  messageOf,
} from '@temperkit/core';
import { imageFromFile } from '@temperkit/images';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { openModel } from '../open-model.ts';
import {
  count,
  type DraftFlags,
  type ModelOptions,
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
import { createReplyDecoder } from '../terminal/reply.ts';
import { printable } from '../terminal/text.ts';

interface Options
  extends ModelOptions,
    DraftFlags,
    Pick<ChatRequest, 'effort' | 'temperature' | 'topP' | 'maxTokens' | 'seed'> {
  system?: string;
  image?: string[];
}

/** Ctrl-C stops a reply. At the prompt it ends the conversation, as does Ctrl-D. */
async function converse(
  answer: (content: string, signal: AbortSignal) => Promise<ChatResponse>,
  show: (file: string) => Promise<void>,
  signal: AbortSignal,
) {
  const input = createInterface({ input: process.stdin, output: process.stderr, prompt: '> ', signal });
  let turn: AbortController | undefined;
  let open = true;
  input.on('SIGINT', () => (turn ? turn.abort() : input.close()));
  input.on('close', () => {
    open = false;
    turn?.abort();
  });
  input.prompt();
  try {
    for await (const line of input) {
      turn = new AbortController();
      // A terminal quotes the path of a file that is dropped on it.
      const [, , file] = /^\/image\s+(['"]?)(.+?)\1\s*$/.exec(line) ?? [];
      if (file) await show(file).catch((error: unknown) => console.error(printable(messageOf(error))));
      else if (line.trim()) await answer(line, turn.signal);
      turn = undefined;
      if (open) input.prompt();
    }
  } finally {
    input.close();
    process.stderr.write('\n');
  }
}

const HELP = `
Streams one reply to a message. With no message, on a terminal, it holds a conversation, in which Ctrl-C stops a reply
and Ctrl-D ends it. The model is given no tools. Thinking is shown between \`<think>\` tags.

With --json it prints \`{ message, finishReason, usage, seed }\`.`;

export function chatCommand(program: Command): void {
  const command = withDraftOptions(withModelOptions(program.command('chat').addOption(quantizeOption())))
    .summary('talk to a model')
    .description(unwrapped(HELP))
    .argument('[message...]', 'answer this and exit (default: standard input, or a conversation on a terminal)')
    .addOption(new Option('--effort <effort>', 'how long to think').choices(EFFORTS))
    .addOption(templateOption())
    .addOption(splitImagesOption())
    .option(
      '--image <file>',
      'an image to show with the first message; repeat for more. In a conversation, type /image FILE',
      repeated,
    )
    .option('--system <text>', 'the system message')
    .option(
      '--temperature <t>',
      'the sampling temperature, where 0 decodes greedily (default: 0.7, or 0 under model.decodeGreedily)',
      temperature,
    )
    .option('--top-p <p>', 'sample only from the likeliest tokens that have this much probability', share, 1)
    .option('--max-tokens <n>', 'the most tokens in a reply', count, 512)
    .option('--seed <n>', 'the seed of sampling (default: a new one each time)', whole);

  command.action((words: string[], options: Options) =>
    withContext(command, async (context) => {
      const { json, signal, progress, print } = context;
      const { effort, topP, maxTokens, system, seed = randomInt(2 ** 32) } = options;
      const interactive = words.length === 0 && process.stdin.isTTY && !json;
      const piped = words.length === 0 && !process.stdin.isTTY;
      const message = piped ? (await readText(addAbortSignal(signal, process.stdin))).trim() : words.join(' ');
      if (!interactive && !message)
        throw new InputError('There is no message. Give one as an argument, or pipe it in.');

      const images = await Promise.all((options.image ?? []).map(imageFromFile));
      const { sampler, format } = await openModel(options, context);
      const { temperature = format.greedy ? 0 : 0.7 } = options;
      const decoder = createReplyDecoder(format);
      const write = (piece: string) => json || process.stdout.write(printable(piece));
      const recorder = createRecorder({ sampler, format, seed, onToken: (token) => write(decoder.push(token)) });

      const history: Message[] = system === undefined ? [] : [{ role: 'system', content: system }];
      const answer = async (content: string, signal: AbortSignal): Promise<ChatResponse> => {
        const question: Message = { role: 'user', ...fromParts([...images, content]) };
        const messages = [...history, question];
        const response = await recorder.complete({ messages, effort, temperature, topP, maxTokens, signal });
        write(`${decoder.flush()}\n`);
        if (response.finishReason === 'length') progress.say("(cut off at --max-tokens or the model's context)");
        if (response.finishReason !== 'aborted') {
          history.push(question, response.message);
          images.length = 0;
        }
        return response;
      };
      const show = async (file: string): Promise<void> => {
        const image = await imageFromFile(file);
        // A model that reads only text says so now, and the conversation goes on.
        format.prompt([{ role: 'user', content: '', images: [image] }]);
        images.push(image);
      };
      progress.clear();
      if (interactive) return converse(answer, show, signal);
      const response = await answer(message, signal);
      signal.throwIfAborted();
      if (json) print({ ...response, seed }, () => []);
    }),
  );
}
