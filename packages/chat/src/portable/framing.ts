/**
 * What a format writes for each step of a conversation, found by rendering stand-ins.
 *
 * A step is a message, a further call in one, or the end. Its text runs from the last stand-in of the step before to its
 * own last. If that text follows from a step's `Situation` alone, a loop over the messages can write any prompt.
 */
import type { AssistantMessage, Effort, Message, ToolSpec } from '@temperkit/core';
import { orEmpty } from '../template.ts';
import { type ArgumentStyle, NUMBER, TOOLS } from './ollama-tools.ts';

export interface Situation {
  /** How the step before ended, and what this one holds, as in `result thinking-calls`. */
  step: string;
  /** `asked` is the last user message, and `last` the same where nothing follows it. */
  place: 'before' | 'asked' | 'last' | 'after';
  /** Whether no reply comes later. */
  latest: 'yes' | 'no';
  /** How the opening system message ends, on which the gap before an effort's sentence depends. */
  system: 'none' | 'space' | 'word' | 'mark';
  declared: 'yes' | 'no';
  effort: Effort | 'none';
}

/** Where a part of the conversation goes, perhaps without the white space at an end of it. */
export interface Slot {
  field: string;
  trimsStart: boolean;
  trimsEnd: boolean;
}

export interface Sample extends Situation {
  pieces: (string | Slot)[];
}

export interface ToolTexts extends Pick<ArgumentStyle, 'textOf'> {
  /** What lists `TOOLS`. */
  listing: string;
}

export type Prompter = (messages: Message[], tools: ToolSpec[], effort?: Effort) => string;

const CALLING = ['calls', 'text-calls', 'thinking-calls', 'thinking-text-calls', 'calls call result'];
const inTurn = (starts: string[], ends: string[]): string[] =>
  starts.flatMap((start) => ends.map((end) => `${start} ${end}`.trim()));
const ASKED = ['user', 'user calls result'];
const REPLIED = ['', 'text', ...inTurn(ASKED, ['text', 'thinking-text', 'system text', 'text system'])];
const ANSWERED = [...inTurn(inTurn(ASKED, CALLING), ['result']), 'user calls result system'];
/** Lists of steps, which have each step after each other in every place. Templates refuse some, so they are short. */
const CONVERSATIONS = [
  ...inTurn([...REPLIED, ...ANSWERED], [...ASKED, 'user text user']),
  ...inTurn(ANSWERED, ['', 'calls result']),
  'user system',
];

/** More line breaks than any template writes in a row. They show whether a text is trimmed. */
const PAD = '\n'.repeat(7);
const standIn = (field: string, step: number | '' = ''): string => `temperkit${step}${field}_`;
const padded = (field: string, step: number): string => PAD + standIn(field, step) + PAD;
const STAND_IN = new RegExp(`(${PAD})?temperkit(\\d*)([a-z]+)_(${PAD})?`);
const SYSTEM_ENDS = { space: PAD, word: 'a', mark: '.' };

const isCall = (turn: string): boolean => turn.includes('call');
const stepsThat = (turns: string[], test: (turn: string) => boolean): number[] =>
  turns.flatMap((turn, step) => (test(turn) ? [step] : []));

function messagesOf(turns: string[]): Message[] {
  const messages: Message[] = [];
  const unanswered = stepsThat(turns, isCall);
  for (const [step, turn] of turns.entries()) {
    const content = padded('content', step);
    if (turn === 'user' || turn === 'system') messages.push({ role: turn, content });
    else if (turn === 'result')
      messages.push({ role: 'tool', content, tool_call_id: `temperkit-${unanswered.shift()}` });
    else if (turn !== 'call') {
      const thinking = turn.includes('thinking') && { reasoning_content: padded('thinking', step) };
      messages.push({ role: 'assistant', content: turn.includes('text') ? content : '', ...thinking });
    }
    if (!isCall(turn)) continue;
    const reply = messages.at(-1) as AssistantMessage;
    const call = { name: standIn('name', step), arguments: JSON.stringify({ [standIn('key', step)]: NUMBER }) };
    reply.tool_calls = [...(reply.tool_calls ?? []), { id: `temperkit-${step}`, type: 'function', function: call }];
  }
  return messages;
}

/** The prompt, with a stand-in for each thing that the template has respelled. */
function withStandIns(prompt: string, turns: string[], tools: ToolTexts | undefined): string {
  let text = tools ? prompt.replace(tools.listing, standIn('tools')) : prompt;
  for (const step of turns.keys()) {
    text = text.replace(JSON.stringify(padded('content', step)), standIn('json', step));
    if (tools) text = text.replace(tools.textOf(standIn('key', step)), standIn('arguments', step));
  }
  // Ids that are written at all are those of `NINE_CHARACTER_IDS`: once in the call, and once in its result.
  const results = stepsThat(turns, (turn) => turn === 'result');
  for (const [index, step] of stepsThat(turns, isCall).entries()) {
    const id = `call${String(index + 1).padStart(5, '0')}`;
    text = text.replace(id, standIn('call', step)).replace(id, standIn('result', results[index]));
  }
  return text;
}

/** The pieces of each step, and then of the end. Undefined unless every message is there, in order. */
function cut(text: string, steps: number): Sample['pieces'][] | undefined {
  const parts = text.split(STAND_IN);
  const all: Sample['pieces'][] = [];
  let waiting: Sample['pieces'] = [];
  while (parts.length > 1) {
    const [before = '', start, step, field = '', end] = parts.splice(0, 5);
    waiting.push(before, { field, trimsStart: !start, trimsEnd: !end });
    if (!step) continue;
    if (Number(step) === all.length) all.push([]);
    if (Number(step) !== all.length - 1) return undefined;
    all.at(-1)?.push(...waiting);
    waiting = [];
  }
  all.push([...waiting, ...parts]);
  const isForeign = (piece: string | Slot): boolean =>
    typeof piece === 'string' ? piece.includes('temperkit') : piece.field === 'key';
  return all.length === steps + 1 && !all.flat().some(isForeign) ? all : undefined;
}

const endOf = (turn: string): string => (isCall(turn) ? 'call' : turn.endsWith('text') ? 'text' : turn);

/** Empty if the template refuses the conversation, and undefined if it writes it in a way that has no steps. */
function samplesOf(
  prompt: Prompter,
  turns: string[],
  request: Omit<Situation, 'step' | 'place' | 'latest'>,
  tools?: ToolTexts,
): Sample[] | undefined {
  const { system, declared, effort } = request;
  const content = system === 'none' ? '' : PAD + standIn('system') + SYSTEM_ENDS[system];
  const messages: Message[] = [...(content ? [{ role: 'system', content } as const] : []), ...messagesOf(turns)];
  const text = orEmpty(() => prompt(messages, declared === 'yes' ? TOOLS : [], effort === 'none' ? undefined : effort));
  if (!text) return [];
  const whole =
    system === 'word' || system === 'mark'
      ? text.replace(standIn('system') + SYSTEM_ENDS[system], standIn('system') + PAD)
      : text;
  const asked = turns.lastIndexOf('user');
  return cut(withStandIns(whole, turns, tools), turns.length)?.map((pieces, step) => {
    const before =
      step === 1 && turns[0] === 'text' ? 'greeting' : (turns[step - 1] ?? (content ? 'opening' : 'start'));
    const own = asked === turns.length - 1 ? 'last' : 'asked';
    const place = step < asked ? 'before' : step > asked ? 'after' : own;
    const latest = turns.slice(step + 1).some((turn) => /(text|calls)$/.test(turn)) ? 'no' : 'yes';
    return { ...request, step: `${endOf(before)} ${turns[step] ?? 'end'}`, place, latest, pieces };
  });
}

const keyOf = (sample: Sample): string => JSON.stringify({ ...sample, pieces: [] });
const holdsSystem = ({ pieces }: Sample): boolean =>
  pieces.some((piece) => typeof piece !== 'string' && piece.field === 'system');

/** Undefined if the format cannot be written step by step, as when it numbers its turns. */
export function framingOf(prompt: Prompter, efforts: readonly Effort[], tools?: ToolTexts): Sample[] | undefined {
  const requestsOf = (systems: Situation['system'][], stated: Situation['effort'][]) =>
    (tools ? (['no', 'yes'] as const) : (['no'] as const)).flatMap((declared) =>
      systems.flatMap((system) => stated.map((effort) => ({ system, declared, effort }))),
    );
  const plain = requestsOf(['none', 'space'], ['none']);
  const varied = efforts.length > 0 ? requestsOf(['none', 'space', 'word', 'mark'], ['none', ...efforts]) : [];
  const known = new Map<string, Sample>();
  for (const conversation of CONVERSATIONS.filter((each) => tools || !isCall(each))) {
    const under = (requests: typeof plain) =>
      requests.flatMap((request) => samplesOf(prompt, conversation.split(' '), request, tools));
    const found = under(plain);
    // An effort changes only the step that holds the system message.
    if (found.some((sample) => sample && holdsSystem(sample) && !known.has(keyOf(sample))))
      found.push(...under(varied));
    // A template may move a later system message, or pass over it. Such a conversation is then refused.
    if (found.includes(undefined) && conversation.includes('system')) continue;
    for (const sample of found) {
      if (!sample || JSON.stringify(known.get(keyOf(sample)) ?? sample) !== JSON.stringify(sample)) return undefined;
      known.set(keyOf(sample), sample);
    }
  }
  return [...known.values()];
}
