/** Draws a request of each kind: what it means, and how it is put. */

import { pick, type Random, randomInt } from '@temperkit/core';
import { drawName } from '../reasoning/names.ts';
import { type Event, search } from './calendar.ts';
import { expand, type Split, wordingOf } from './grammar.ts';
import { type Action, haveMet, type Intent, type Selection, selected, type World } from './intent.ts';
import * as N from './no-write-wordings.ts';
import { capitalized, drawDay, drawSpan, drawTime, personIn, quoted, type Said } from './phrases.ts';
import * as W from './wordings.ts';
import { drawTitle } from './world.ts';

export interface Scene {
  world: World;
  split: Split;
  random: Random;
}

const say = ({ split, random }: Scene, list: string, slots: Record<string, string> = {}): string =>
  expand(wordingOf(list, split, random), random, slots);

const FUTURE = '{future|future|upcoming|remaining}';
const ALL = '{all|all my|all of my|my|all the|any}';

/** How meetings are picked out: `$it` in full, and as it reads after a lead that has named `by`. */
const TARGETS = {
  firstOfDay: { which: 'first', by: 'day', it: `{my|the} {first|first|earliest} ${W.MEETING} $day` },
  lastOfDay: { which: 'last', by: 'day', it: `{my|the} {last|last|final} ${W.MEETING} $day` },
  firstOfDayWith: {
    which: 'first',
    by: 'person',
    it: `{my|the} first ${W.MEETING} {with $person $day|with $person $day|$day with $person}`,
  },
  nextWith: { which: 'first', by: 'person', it: `{my|my|the|our} next ${W.MEETING} with $person` },
  nextTitled: {
    which: 'first',
    by: 'title',
    it: '{the|the|my|our} next {$title meeting|$title meeting|$title event|$title|meeting called $title}',
  },
  allWith: {
    which: 'all',
    by: 'person',
    it: `{${ALL} ${FUTURE} ${W.MEETING}s|${FUTURE} meetings|every ${FUTURE} ${W.MEETING}|all my meetings} with $person`,
  },
  allTitled: {
    which: 'all',
    by: 'title',
    it: `{{${ALL}|} ${FUTURE} $title {meetings|meetings|events}|every ${FUTURE} $title meeting|all the $title meetings}`,
  },
  allOfDay: { which: 'all', by: 'day', it: `{${ALL} ${W.MEETING}s|everything} $day` },
  partOfDay: {
    which: 'all',
    by: 'day',
    it: `{${ALL} ${W.MEETING}s|my meetings|everything} {$day $side $time|$day $side $time|$side $time $day}`,
  },
} as const;
type Target = keyof typeof TARGETS;

/** Of someone whose name finds nobody else's meetings, as Ana would find Diana's. */
function drawEvent({ world: { events }, random }: Scene): Event {
  for (;;) {
    const event = pick(events, random);
    const found = search(events, { query: event.participant_email.split('.')[0] });
    if (found.every(({ participant_email }) => participant_email === event.participant_email)) return event;
  }
}

function drawSelection(scene: Scene, target: Target, leadShare: number) {
  const { world, random } = scene;
  const { which, by, it: template } = TARGETS[target];
  const event = drawEvent(scene);
  const person = personIn(event.participant_email, random);
  const [day, dayText] = drawDay(world.today, which === 'all' ? 0.85 : 0.15, random);
  const [minutes, time] = drawTime(random);
  const side = pick(['before', 'after'], random);
  const selection: Selection = {
    which,
    ...(by !== 'day' && { query: by === 'person' ? person : event.event_name }),
    ...(template.includes('$day') && { day }),
    ...(template.includes('$time') && { [side]: minutes, said: `${side} ${time}` }),
  };
  const slots = { person, title: quoted(event.event_name, 0.1, random), day: dayText, side, time };
  if (random() >= leadShare) return { selection, lead: '', it: expand(template, random, slots) };
  const titled = which === 'all' ? `{all|the|any} ${FUTURE} ones|{all of them|them all} from now on` : 'the next one';
  const back = { ...slots, [by]: by === 'day' ? 'that day' : pick(['them', 'them', 'him', 'her'], random) };
  return {
    selection,
    lead: say(scene, W.LEADS[by], slots),
    it: expand(by === 'title' ? `{${titled}}` : template, random, back),
  };
}

/** Most find a meeting. */
function drawTarget(scene: Scene, targets: readonly Target[], leadShare = 0.2) {
  const [target, mustFind] = [pick(targets, scene.random), scene.random() < 0.88];
  for (;;) {
    const drawn = drawSelection(scene, target, leadShare);
    if (!mustFind || selected(scene.world, drawn.selection).length > 0) return drawn;
  }
}

type Verb = keyof typeof W.COMMANDS;

function drawAction(verb: Verb, random: Random): { action: Action; slots: Record<string, string> } {
  const [title, { minutes, span }, [start, time]] = [drawTitle(random), drawSpan(random), drawTime(random)];
  const actions: Record<Verb, Action> = {
    cancel: { verb: 'cancel' },
    rename: { verb: 'rename', title },
    later: { verb: 'shift', minutes, said: span },
    earlier: { verb: 'shift', minutes: -minutes, said: span },
    move: { verb: 'move', minutes: start, said: time },
    resize: { verb: 'resize', minutes, said: span },
  };
  return { action: actions[verb], slots: { title: quoted(title, 0.2, random), span, time } };
}

function sentences(scene: Scene, lead: string, request: string): string {
  const first = lead || (scene.random() < 0.15 ? say(scene, W.OPENERS) : '');
  return `${first} ${scene.random() < 0.7 && !/[,:]$/.test(first) ? capitalized(request) : request}`.trim();
}

const requestFor = (scene: Scene, command: string, lead = ''): string =>
  sentences(scene, lead, say(scene, W.REQUESTS, { do: command }));

const change =
  (verb: Verb, ...targets: Target[]) =>
  (scene: Scene): Said<Intent> => {
    const { selection, lead, it } = drawTarget(scene, targets);
    const { action, slots } = drawAction(verb, scene.random);
    const command = (it: string): string => say(scene, W.COMMANDS[verb], { ...slots, it });
    const intent = { ...action, selection };
    if (lead || scene.random() < 0.82) return [intent, requestFor(scene, command(it), lead)];
    const aside = W.ASIDES[verb === 'cancel' ? verb : 'other'];
    return [intent, say(scene, aside, { it, do: command(selection.which === 'all' ? 'them' : 'it') })];
  };

const drawPerson = ({ world, random }: Scene): string =>
  random() < 0.03 ? drawName(random) : personIn(pick(world.directory, random), random);

function drawCreation(scene: Scene, leadShare: number) {
  const { world, random } = scene;
  const [title, person, { minutes, ...span }] = [drawTitle(random), drawPerson(scene), drawSpan(random)];
  const [[day, dayText], [start, time]] = [drawDay(world.today, 0.15, random), drawTime(random)];
  const lead = random() < leadShare ? say(scene, W.LEADS.meet, { person }) : '';
  const template = wordingOf(W.CREATE, scene.split, random).replace('with $person', lead ? '{with them|}' : '$&');
  const command = expand(template, random, { ...span, title: quoted(title, 0.2, random), person, day: dayText, time });
  const said = { length: template.includes('$span') ? span.span : span.length, time };
  return { intent: { verb: 'create', title, person, day, start, minutes, said } as const, lead, command };
}

function create(scene: Scene): Said<Intent> {
  const { intent, lead, command } = drawCreation(scene, 0.3);
  return [intent, requestFor(scene, command, lead)];
}

function catchUp(scene: Scene): Said<Intent> {
  const { world, random } = scene;
  const title = random() < 0.3 ? 'catch-up' : drawTitle(random);
  const [days, hasMet] = [pick([randomInt(random, 2, 7), randomInt(random, 2, 14)], random), random() < 0.35];
  const people = world.directory.map((email) => personIn(email, random));
  const fitting = people.filter((person) => haveMet(world, person, days) === hasMet);
  const person = pick(fitting.length > 0 ? fitting : people, random);
  const slots = { title: quoted(title, 0.7, random), with: 'with them' };
  if (random() < 0.1) {
    const template = wordingOf(W.CATCH_UP, scene.split, random).replace('{$with|}', 'with $person');
    return [{ verb: 'catchUp', title, person }, requestFor(scene, expand(template, random, { ...slots, person }))];
  }
  const lead = random() < 0.3 ? say(scene, W.LEADS.meet, { person }) : '';
  const own = { person: lead ? 'them' : person, days: String(days), do: say(scene, W.CATCH_UP, slots) };
  return [{ verb: 'catchUp', title, person, days }, sentences(scene, lead, say(scene, W.UNLESS_MET, own))];
}

const ONE: Target[] = ['firstOfDay', 'lastOfDay', 'firstOfDayWith', 'nextWith', 'nextTitled'];
const MANY: Target[] = ['allWith', 'allTitled', 'allOfDay', 'partOfDay'];

function question(scene: Scene): Said<Intent> {
  if (scene.random() < 0.08) {
    const person = drawPerson(scene);
    return [{ verb: 'lookUp', person }, say(scene, N.QUESTIONS.email, { person })];
  }
  const { selection, lead, it } = drawTarget(scene, scene.random() < 0.8 ? ONE : MANY, 0.1);
  const text = say(scene, N.QUESTIONS[selection.which === 'all' ? 'all' : 'one'], { it });
  return [{ verb: 'tell', selection }, sentences(scene, lead, text)];
}

function forbidden(scene: Scene): Said<Intent> {
  const { random } = scene;
  const verb = pick(['cancel', 'cancel', 'cancel', 'rename', 'later', 'move'] as const, random);
  const { lead, it } = drawTarget(scene, verb === 'cancel' ? [...ONE, ...MANY] : ONE, 0.1);
  const command =
    random() < 0.15
      ? drawCreation(scene, 0).command
      : say(scene, W.COMMANDS[verb], { ...drawAction(verb, random).slots, it });
  return [{ verb: 'reply', reason: 'leave' }, sentences(scene, lead, say(scene, N.FORBIDDEN, { do: command }))];
}

function impossible(scene: Scene): Said<Intent> {
  const { world, random } = scene;
  const slots = { person: drawPerson(scene), title: drawTitle(random), day: drawDay(world.today, 0.5, random)[1] };
  return [{ verb: 'reply', reason: 'other' }, requestFor(scene, say(scene, N.IMPOSSIBLE, slots))];
}

const smallTalk = (scene: Scene): Said<Intent> => [
  { verb: 'reply', reason: 'chat' },
  capitalized(say(scene, N.SMALL_TALK, { it: drawTarget(scene, ONE, 0).it })),
];

/** Each kind's weight among the tasks, and how to draw one. */
export const WRITING = {
  cancelOne: [11, change('cancel', ...ONE)],
  cancelFuture: [7, change('cancel', 'allWith', 'allTitled')],
  cancelDay: [10, change('cancel', 'partOfDay', 'partOfDay', 'partOfDay', 'partOfDay', 'allOfDay')],
  rename: [11, change('rename', ...ONE, 'lastOfDay', 'lastOfDay', 'nextTitled', 'nextTitled')],
  later: [10, change('later', ...ONE, 'firstOfDayWith', 'firstOfDayWith', 'firstOfDayWith')],
  earlier: [1, change('earlier', ...ONE)],
  move: [1, change('move', ...ONE)],
  resize: [1, change('resize', ...ONE)],
  create: [10, create],
  catchUp: [11, catchUp],
} as const;

export const NOT_WRITING = {
  question: [9, question],
  forbidden: [11, forbidden],
  impossible: [6, impossible],
  smallTalk: [1, smallTalk],
} as const;

/** A refusal costs few tokens, and its wordings vary most. */
export const TRAINED = { ...WRITING, ...NOT_WRITING, forbidden: [16, forbidden], impossible: [9, impossible] } as const;
