import { at, pick, type Random, randomInt } from '@temperkit/core';
import { inLines, type Task, wording, yesOrNo } from './problem.ts';

/** Clockwise, from the way that the walker first faces. */
const COMPASS = ['north', 'east', 'south', 'west'];
const SIDES = ['forward', 'right', 'backward', 'left'];
const TURNS = ['right', 'around', 'left'];

/** `heading` indexes the compass: the way of a walk, or the way faced after a turn. A turn has no steps. */
interface Move {
  word: string;
  heading: number;
  steps: number;
}

const QUESTIONS = [
  (moves) => `If you follow these instructions, do you return to the starting point? ${moves}`,
  (moves) => `${moves} Are you back where you started?`,
  (moves) => `Do these moves bring you back to the start? ${moves}`,
  (moves) => `Follow these directions. ${moves} Do you end up at your starting point?`,
] as const satisfies ((moves: string) => string)[];

function drawMoves(size: number, turning: boolean, random: Random): Move[] {
  let heading = 0;
  return Array.from({ length: size }, () => {
    if (turning && random() < 0.4) {
      const turn = randomInt(random, 0, 2);
      heading = (heading + turn + 1) % 4;
      return { word: at(TURNS, turn), heading, steps: 0 };
    }
    if (!turning) heading = randomInt(random, 0, 3);
    return { word: turning ? '' : at(SIDES, heading), heading, steps: randomInt(random, 1, 10) };
  });
}

const totalsOf = (moves: Move[]): number[] =>
  COMPASS.map((_, way) => moves.reduce((sum, { heading, steps }) => sum + (heading === way ? steps : 0), 0));

function returns(moves: Move[]): boolean {
  const [north, east, south, west] = totalsOf(moves);
  return north === south && east === west;
}

/** Half return. Of the rest, a third miss by one number, so that the shape of a walk does not give the answer away. */
function drawWalk(size: number, turning: boolean, random: Random): Move[] {
  const kind = pick(['return', 'return', 'return', 'near', 'any', 'any'], random);
  let moves = drawMoves(size, turning, random);
  if (kind === 'any') return moves;
  while (!returns(moves)) moves = drawMoves(size, turning, random);
  const walks = moves.filter(({ steps }) => steps > 0);
  if (kind === 'near' && walks.length > 0) {
    const walk = pick(walks, random);
    walk.steps = ((walk.steps + randomInt(random, 0, 8)) % 10) + 1;
  }
  return moves;
}

/** A problem's size is the number of its instructions. Steps are summed for each way, which needs no negative number. */
export const navigation: Task = {
  short: [2, 6],
  long: [7, 10],
  generate(size, random) {
    const turning = random() < 0.55;
    const moves = drawWalk(size, turning, random);
    const verb = wording(['Take', 'Walk', 'Go', 'Move'], random);
    const phrases = moves.map(({ word, steps }) =>
      steps === 0 ? `Turn ${word}` : `${steps} step${steps > 1 ? 's' : ''} ${word}`.trim(),
    );
    const sentences = phrases.map((phrase) => (phrase.startsWith('Turn') ? `${phrase}.` : `${verb} ${phrase}.`));
    if (!turning) sentences.unshift(wording(['Always face forward.', 'Keep facing forward.', 'Never turn.'], random));

    const full = moves.map(({ heading, steps }, i) => {
      const before = at(totalsOf(moves.slice(0, i)), heading);
      if (steps === 0) return `${phrases[i]}: ${COMPASS[moves[i - 1]?.heading ?? 0]} to ${COMPASS[heading]}`;
      return `${phrases[i]}: ${COMPASS[heading]}=${before}+${steps}=${before + steps}`;
    });
    const totals = totalsOf(moves);
    const answer = yesOrNo(returns(moves));
    const terse = moves.map(({ word, heading, steps }, i) =>
      steps === 0
        ? `${word} ${COMPASS[heading]}`
        : `${steps} ${COMPASS[heading]}=${totalsOf(moves.slice(0, i + 1))[heading]}`,
    );
    for (const way of [0, 1]) {
      const same = totals[way] === totals[way + 2];
      const [there, back] = [way, way + 2].map((i) => `${COMPASS[i]}=${totals[i]}`);
      full.push(`${there} ${back}: ${same ? 'same' : 'different'}`);
      terse.push(`${there} ${back}`);
      if (!same) break;
    }
    return {
      question: wording(QUESTIONS, random)(sentences.join(' ')) + wording(['\nOptions:\n- Yes\n- No', ''], random),
      answer: answer,
      thinking: { full: `${inLines('Facing north', full)}, so ${answer}`, terse: [...terse, answer].join(' ') },
    };
  },
};
