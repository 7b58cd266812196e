import type { Json, Task } from '@temperkit/core';
import type { Split } from '../../split.ts';
import { type PageBrief, TEST_PAGES, VALIDATION_PAGES } from './held-out.ts';

const addItem = (text: string) => [
  { fill: '#new', with: text },
  { press: '#new', key: 'Enter' },
];

const bill = (amount: string, tip: string, people: string) => [
  { fill: '#bill', with: amount },
  { select: '#tip', option: tip },
  { fill: '#people', with: people },
];

const PAGES: PageBrief[] = [
  {
    id: 'counter',
    content:
      'Build a counter. #count shows a number that starts at 0. The buttons #up and #down change it by the number in ' +
      'the input #step, which starts at 1. It never goes below 0, and #down is disabled at 0.',
    visible: [{ name: 'counts up', steps: [{ click: '#up' }, { expect: '#count', text: '1' }] }],
    hidden: [
      {
        name: 'takes steps, and stops at 0',
        steps: [
          { expect: '#down', enabled: false },
          { fill: '#step', with: '7' },
          { click: '#up' },
          { expect: '#count', text: '7' },
          { fill: '#step', with: '4' },
          { click: '#down' },
          { expect: '#count', text: '3' },
          { click: '#down' },
          { expect: '#count', text: '0' },
          { expect: '#down', enabled: false },
        ],
      },
    ],
  },
  {
    id: 'to-do-list',
    content:
      'Build a to-do list. Enter in the input #new adds its text at the end of #list and clears the input; blank text is ' +
      'ignored. Each item is an li with a checkbox, its text in .title, and a button .remove. #left shows how many are ' +
      'unchecked, as "2 left". Text is never read as HTML, and everything survives a reload.',
    visible: [{ name: 'adds', steps: [...addItem('Milk'), { expect: '#list .title', text: ['Milk'] }] }],
    hidden: [
      {
        name: 'keeps text as it is',
        steps: [
          ...addItem('   '),
          ...addItem('<b>Tea</b>'),
          { expect: '#list .title', text: ['<b>Tea</b>'] },
          { expect: '#new', value: '' },
        ],
      },
      {
        name: 'checks, removes and remembers',
        steps: [
          ...['Rice', 'Figs', 'Salt'].flatMap(addItem),
          { click: '#list li:nth-child(3) input' },
          { click: '#list li:nth-child(1) .remove' },
          { reload: true },
          { expect: '#list .title', text: ['Figs', 'Salt'] },
          { expect: '#left', text: '1 left' },
        ],
      },
    ],
  },
  {
    id: 'bill-splitter',
    content:
      'Build a bill splitter with the inputs #bill and #people, and a select #tip whose values are the percentages 0, 10, ' +
      '15 and 20. As they change, #share shows what each person pays with the tip, rounded up to a cent, as "$12.50". ' +
      'While #people is not a whole number of 1 or more, a message #error is shown and #share is hidden.',
    visible: [{ name: 'splits', steps: [...bill('100', '10', '4'), { expect: '#share', text: '$27.50' }] }],
    hidden: [
      {
        name: 'rounds up, and refuses half a person',
        width: 360,
        steps: [
          ...bill('83', '15', '7'),
          { expect: '#share', text: '$13.64' },
          { fill: '#people', with: '2.5' },
          { expect: '#error', count: 1 },
          { expect: '#share', count: 0 },
          ...bill('10', '0', '3'),
          { expect: '#share', text: '$3.34' },
          { expect: '#error', count: 0 },
        ],
      },
    ],
  },
];

/** Each split has pages of its own. */
export function pageTasks({ split = 'train' }: { split?: Split } = {}): Task[] {
  return { train: PAGES, validation: VALIDATION_PAGES, test: TEST_PAGES }[split].map(
    ({ id, content, visible, hidden }) => ({
      id,
      messages: [{ role: 'user', content }],
      metadata: structuredClone({ visible_checks: visible, hidden_checks: hidden }) as Record<string, Json>,
    }),
  );
}
