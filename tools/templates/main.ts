/** Compares prompts, replies and exports with transformers under each family's published chat template. */
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ChatFormat, loadChatFormat, portableChat, saveChatFormat } from '@temperkit/chat';
import { messageOf } from '@temperkit/core';
import { type Case, parsesBack, type Render, recordsAsTrained, rendersAlike, statesEffortAlike } from './checks.ts';
import { AWKWARD_LOOP, CHATS, THINKING_LOOP, TOOL_LOOPS, TOOLS } from './conversations.ts';
import { python, writeFolders } from './folders.ts';
import { startTransformers } from './peer.ts';

/** These know nothing of tools, and are taught `<tool_call>` blocks. */
const TAUGHT = /^(SmolLM2.*|llama3|gemma3|phi.*|mistral(_v\d)?)$/;
/** These declare tools and pass over `tool_calls`. */
const IN_TEXT: Record<string, string> = {
  'granite-3.1-1b-a400m-instruct': 'granite',
  'SmolLM3-3B': 'hermes',
  lfm2: 'python',
  lfm2_v3: 'python',
};
/** These put the system message between a space and the user's first word, which are one token without it. */
const SYSTEM_AFTER_SPACE = /^mistral(_v2|-common-v3-spm)?$/;
const ONE_CALL_A_TURN = /^llama3_/;

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-templates-'));
const peer = startTransformers(python);

/** Prints each failure, and returns a row of the table. */
async function checkTemplate(name: string, kind: string): Promise<string> {
  const [folder, saved] = [join(scratch, name), join(scratch, `${name}-saved`)];
  const variables = name.endsWith('nothink') ? { enable_thinking: true } : undefined;
  await cp(folder, saved, { recursive: true });
  await saveChatFormat(folder, saved, { variables });
  const { chatTemplate } = await portableChat(saved);
  const template = await readFile(join(folder, 'chat_template.jinja'), 'utf8').catch(() => undefined);
  const [own, given] = [await loadChatFormat(folder), await loadChatFormat(folder, { template })];
  const [trained, reloaded] = [await loadChatFormat(folder, { variables }), await loadChatFormat(saved)];

  let [passed, failed, spans] = [0, 0, 0];
  const check = async (what: string, work: () => unknown): Promise<void> => {
    try {
      await work();
      passed++;
    } catch (error) {
      failed++;
      console.error(`${name}, ${what}: ${messageOf(error)}\n`);
    }
  };
  const isNative = !TAUGHT.test(name);
  for (const [title, messages] of Object.entries({
    ...CHATS,
    ...TOOL_LOOPS,
    thinking: THINKING_LOOP,
    'an awkward loop': AWKWARD_LOOP,
  })) {
    const tools = title in CHATS ? undefined : TOOLS;
    const under = (format: ChatFormat): Case => ({ format, messages, tools });
    const rendering =
      (options: object): Render =>
      (turns, add_generation_prompt) =>
        peer.render({ messages: turns, tools, add_generation_prompt, parses: isNative, ...options });

    const isRefused = title === 'two calls in one turn' && ONE_CALL_A_TURN.test(name);
    if (title in CHATS || (title in TOOL_LOOPS && isNative && !isRefused)) {
      const published = rendering({ folder, in_text: IN_TEXT[name], date_string: '26 Jul 2024' });
      await check(`${title}, as published`, () => rendersAlike(under(own), published));
      if (template?.includes('enable_thinking')) {
        const off = { enable_thinking: false };
        const format = await loadChatFormat(folder, { variables: off });
        await check(`${title}, without thinking`, async () => {
          await rendersAlike(under(format), rendering({ folder, in_text: IN_TEXT[name], ...off }));
          parsesBack(under(format));
        });
      }
      if (!IN_TEXT[name]) await check(`${title}, as a given template`, () => rendersAlike(under(given), published));
    }
    await check(`${title}, as exported`, () => rendersAlike(under(trained), rendering({ folder: saved })));
    await check(`${title}, as reloaded`, () => rendersAlike(under(reloaded), rendering({ folder: saved })));
    const portable = rendering({ folder: saved, chat_template: chatTemplate, reasoning_effort: 'high' });
    await check(`${title}, with an effort`, () =>
      statesEffortAlike(under(trained), portable, SYSTEM_AFTER_SPACE.test(name)),
    );
    if (messages === AWKWARD_LOOP) continue;
    await check(`${title}, parsed`, () => parsesBack(under(trained)));
    await check(`${title}, recorded`, async () => {
      const count = await recordsAsTrained(under(trained));
      if (title === 'two turns of one call') spans = count;
    });
  }
  if (failed > 0) process.exitCode = 1;
  return `| ${name} | ${kind} | ${isNative ? 'its own' : '<tool_call>'} | ${spans} | ${passed} of ${passed + failed} |`;
}

try {
  const kinds = writeFolders(scratch);
  const only = process.argv.slice(2);
  const chosen = Object.entries(kinds).filter(([name]) => only.length === 0 || only.includes(name));
  if (chosen.length === 0) throw new Error(`No such template. There are: ${Object.keys(kinds).join(', ')}`);
  console.log('| Template | Tokenizer | Calls | Spans in a loop | Checks passed |\n|---|---|---|---|---|');
  for (const [name, kind] of chosen) console.log(await checkTemplate(name, kind));
} finally {
  peer.close();
  await rm(scratch, { recursive: true });
}
