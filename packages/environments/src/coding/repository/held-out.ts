/** Projects that are never drawn for training. Like the others, they loop only over lists. */
import { pick, randomInt } from '@temperkit/core';
import { type Project, several } from './projects.ts';

const json = JSON.stringify;

const league: Project = {
  name: 'league',
  files: {
    'README.md': `# league

\`standings(matches)\` takes matches as [home, away, home goals, away goals], and gives a row for each team.

- A row has \`team\`, \`played\`, \`points\` and \`difference\`: goals scored less goals conceded.
- A win is 3 points and a draw 1. A side that scores 4 goals or more gets 1 more.
- Rows are ordered by most points, then by greatest difference, then by name.
`,
    'src/points.js': `function pointsFor(scored, conceded) {
  const result = scored > conceded ? 3 : scored === conceded ? 1 : 0;
  return scored >= 4 ? result + 1 : result;
}

module.exports = { pointsFor };
`,
    'src/index.js': `const { pointsFor } = require('./points.js');

function standings(matches) {
  const rows = new Map();
  function record(team, scored, conceded) {
    const row = rows.get(team) || { team, played: 0, points: 0, difference: 0 };
    row.played = row.played + 1;
    row.points = row.points + pointsFor(scored, conceded);
    row.difference = row.difference + scored - conceded;
    rows.set(team, row);
  }
  for (const [home, away, homeGoals, awayGoals] of matches) {
    record(home, homeGoals, awayGoals);
    record(away, awayGoals, homeGoals);
  }
  const byName = (a, b) => (a.team < b.team ? -1 : 1);
  return [...rows.values()].sort((a, b) => b.points - a.points || b.difference - a.difference || byName(a, b));
}

module.exports = { standings };
`,
  },
  drawTest(random) {
    const goals = () => randomInt(random, 0, 5);
    const match = () => [pick(['Ash', 'Elm'], random), pick(['Fir', 'Oak'], random), goals(), goals()];
    return `require('./src/index.js').standings(${json(several(random, 1, 4, match))})`;
  },
};

const paragraphs: Project = {
  name: 'paragraphs',
  files: {
    'README.md': `# paragraphs

\`layOut(text, width, align)\` breaks a text into lines.

- A line takes as many words as fit in \`width\`, with one space between them. A longer word has a line to itself.
- With \`align\` as "right" or "center", spaces are put before each line. Centring rounds their number down.
`,
    'src/wrap.js': `function wrap(words, width) {
  const lines = [];
  for (const word of words) {
    const last = lines.length - 1;
    if (lines.length > 0 && lines[last].length + 1 + word.length <= width) {
      lines[last] = lines[last] + ' ' + word;
    } else {
      lines.push(word);
    }
  }
  return lines;
}

module.exports = { wrap };
`,
    'src/index.js': `const { wrap } = require('./wrap.js');

function indentOf(line, width, align) {
  const room = Math.max(0, width - line.length);
  if (align === 'center') return Math.floor(room / 2);
  return align === 'right' ? room : 0;
}

function layOut(text, width, align = 'left') {
  return wrap(text.split(' '), width).map((line) => ' '.repeat(indentOf(line, width, align)) + line);
}

module.exports = { layOut };
`,
  },
  drawTest(random) {
    const words = several(random, 2, 6, () => pick(['a', 'of', 'the', 'rain', 'falls', 'overnight'], random));
    const align = pick(['', ', "right"', ', "center"'], random);
    return `require('./src/index.js').layOut(${json(words.join(' '))}, ${randomInt(random, 5, 12)}${align})`;
  },
};

const grades: Project = {
  name: 'grades',
  files: {
    'README.md': `# grades

\`report(works)\` takes pieces of work as { score, daysLate }, and gives \`marks\`, \`average\` and \`letter\`.

- A mark is the score, less 10 for each day late after the first. It is never below 0.
- With 4 marks or more, the lowest is left out of the average, which rounds to the nearest whole number.
- The letter is A from an average of 80, B from 60, C from 40, and F below that.
`,
    'src/marks.js': `const markOf = ({ score, daysLate }) => Math.max(0, score - 10 * Math.max(0, daysLate - 1));

function averageOf(marks) {
  const total = marks.reduce((sum, mark) => sum + mark, 0);
  if (marks.length < 4) return Math.round(total / marks.length);
  return Math.round((total - Math.min(...marks)) / (marks.length - 1));
}

module.exports = { markOf, averageOf };
`,
    'src/index.js': `const { averageOf, markOf } = require('./marks.js');

const letterOf = (average) => (average >= 80 ? 'A' : average >= 60 ? 'B' : average >= 40 ? 'C' : 'F');

function report(works) {
  const marks = works.map(markOf);
  const average = averageOf(marks);
  return { marks, average, letter: letterOf(average) };
}

module.exports = { report };
`,
  },
  drawTest(random) {
    const work = () => ({
      score: pick([40, 60, 80, randomInt(random, 0, 100)], random),
      daysLate: pick([0, 1, randomInt(random, 2, 6)], random),
    });
    return `require('./src/index.js').report(${json(several(random, 1, 5, work))})`;
  },
};

export const VALIDATION_PROJECTS: readonly Project[] = [league];
export const TEST_PROJECTS: readonly Project[] = [paragraphs, grades];
