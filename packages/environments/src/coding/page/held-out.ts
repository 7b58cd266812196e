/** Pages that are never drawn for training. */
import type { PageCheck } from './steps.ts';

export interface PageBrief {
  id: string;
  content: string;
  visible: PageCheck[];
  hidden: PageCheck[];
}

/** A click on #a for each "a", and on #b for each "b". */
const points = (winners: string) => [...winners].map((side) => ({ click: `#${side}` }));

export const VALIDATION_PAGES: PageBrief[] = [
  {
    id: 'thermometer',
    content:
      'Build a temperature converter with the inputs #celsius and #fahrenheit. Typing in one sets the other, rounded to ' +
      'one decimal place and with no trailing ".0". Text that is not a number clears the other.',
    visible: [
      {
        name: 'converts',
        steps: [
          { fill: '#celsius', with: '100' },
          { expect: '#fahrenheit', value: '212' },
        ],
      },
    ],
    hidden: [
      {
        name: 'converts back, and clears',
        steps: [
          { fill: '#fahrenheit', with: '-3' },
          { expect: '#celsius', value: '-19.4' },
          { fill: '#celsius', with: '36.6' },
          { expect: '#fahrenheit', value: '97.9' },
          { fill: '#celsius', with: '' },
          { expect: '#fahrenheit', value: '' },
        ],
      },
    ],
  },
  {
    id: 'word-limit',
    content:
      'Build a message box. #words shows how many words are in the textarea #text, as "2 / 5". Any white space separates ' +
      'words. The button #send is disabled unless there are 1 to 5 of them.',
    visible: [
      {
        name: 'counts',
        steps: [
          { fill: '#text', with: 'good morning' },
          { expect: '#words', text: '2 / 5' },
        ],
      },
    ],
    hidden: [
      {
        name: 'keeps to the limit',
        steps: [
          { expect: '#send', enabled: false },
          { fill: '#text', with: '  one\ntwo   three four five ' },
          { expect: '#words', text: '5 / 5' },
          { expect: '#send', enabled: true },
          { fill: '#text', with: 'a b c d e f' },
          { expect: '#words', text: '6 / 5' },
          { expect: '#send', enabled: false },
        ],
      },
    ],
  },
];

export const TEST_PAGES: PageBrief[] = [
  {
    id: 'pager',
    content:
      'Build a pager for the numbers 1 to 8. The list #numbers shows three at a time, each in an li, starting with the ' +
      'first three. The buttons #previous and #next turn the page, and each is disabled where there is no page to turn to.',
    visible: [{ name: 'turns', steps: [{ click: '#next' }, { expect: '#numbers li', text: ['4', '5', '6'] }] }],
    hidden: [
      {
        name: 'stops at both ends',
        steps: [
          { expect: '#previous', enabled: false },
          { click: '#next' },
          { click: '#next' },
          { expect: '#numbers li', text: ['7', '8'] },
          { expect: '#next', enabled: false },
          { click: '#previous' },
          { expect: '#numbers li', text: ['4', '5', '6'] },
          { expect: '#next', enabled: true },
        ],
      },
    ],
  },
  {
    id: 'fruit-filter',
    content:
      'Build a filter. The list #fruits has an li for each of Apple, Apricot, Grape and Melon, in that order. It shows ' +
      'only those that hold the text of the input #query, apart from case and outer spaces. A message #none is shown ' +
      'only while nothing fits.',
    visible: [
      {
        name: 'filters',
        steps: [
          { fill: '#query', with: 'Mel' },
          { expect: '#fruits li', text: ['Melon'] },
        ],
      },
    ],
    hidden: [
      {
        name: 'overlooks case, and says when nothing fits',
        steps: [
          { fill: '#query', with: ' AP ' },
          { expect: '#fruits li', text: ['Apple', 'Apricot', 'Grape'] },
          { expect: '#none', count: 0 },
          { fill: '#query', with: '.' },
          { expect: '#fruits li', count: 0 },
          { expect: '#none', count: 1 },
        ],
      },
    ],
  },
  {
    id: 'tennis-game',
    content:
      'Build a scoreboard for one game of tennis. The buttons #a and #b give a point to A or to B. #score starts at "0-0" ' +
      'and reads like "30-15" with A first, or "Deuce", "Advantage B" or "Game A". Once the game is won, both are disabled.',
    visible: [{ name: 'scores', steps: [...points('aab'), { expect: '#score', text: '30-15' }] }],
    hidden: [
      {
        name: 'plays out a deuce',
        steps: [
          ...points('bbbaa'),
          { expect: '#score', text: '30-40' },
          ...points('aa'),
          { expect: '#score', text: 'Advantage A' },
          ...points('b'),
          { expect: '#score', text: 'Deuce' },
          ...points('bb'),
          { expect: '#score', text: 'Game B' },
          { expect: '#a', enabled: false },
        ],
      },
    ],
  },
];
