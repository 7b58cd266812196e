/** Working projects to put a bug in. They loop only over lists, so that no mutation can make one run for ever. */
import { pick, type Random, randomInt } from '@temperkit/core';
import type { TextFiles } from '../files.ts';

export interface Project {
  name: string;
  files: TextFiles;
  /** The code of a random test. */
  drawTest(random: Random): string;
}

const json = JSON.stringify;
export const several = <T>(random: Random, low: number, high: number, draw: () => T): T[] =>
  Array.from({ length: randomInt(random, low, high) }, draw);

const invoices: Project = {
  name: 'invoices',
  files: {
    'README.md': `# invoices

\`invoice(lines, coupon)\` prices an order, in cents. Percentages round to the nearest cent.

- A line of 10 or more units gets 5% off.
- A coupon takes its amount off the goods, but never more than they cost.
- Shipping is 499, or free when the goods cost 5000 or more after the coupon.
- Tax is 20% of the goods after the coupon. Shipping is not taxed.
`,
    'src/money.js': `const percentOf = (cents, percent) => Math.round((cents * percent) / 100);

const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0);

module.exports = { percentOf, sum };
`,
    'src/discounts.js': `const { percentOf } = require('./money.js');

function linePrice({ price, quantity }) {
  const full = price * quantity;
  return quantity >= 10 ? full - percentOf(full, 5) : full;
}

const afterCoupon = (cents, coupon) => cents - Math.min(coupon, cents);

module.exports = { linePrice, afterCoupon };
`,
    'src/index.js': `const { afterCoupon, linePrice } = require('./discounts.js');
const { percentOf, sum } = require('./money.js');

function invoice(lines, coupon = 0) {
  const goods = afterCoupon(sum(lines.map(linePrice)), coupon);
  const shipping = goods >= 5000 ? 0 : 499;
  const tax = percentOf(goods, 20);
  return { goods, shipping, tax, total: goods + shipping + tax };
}

module.exports = { invoice };
`,
  },
  drawTest(random) {
    const line = () => ({
      price: pick([1000, 1250, randomInt(random, 50, 900)], random),
      quantity: randomInt(random, 1, 12),
    });
    const coupon = pick(['', ', 1000', `, ${randomInt(random, 1, 40) * 100}`], random);
    return `require('./src/index.js').invoice(${json(several(random, 1, 3, line))}${coupon})`;
  },
};

const meetings: Project = {
  name: 'meetings',
  files: {
    'README.md': `# meetings

Times are "HH:MM", and a span is [start, end].

- \`busySpans(meetings)\` joins the meetings that overlap or touch, and gives them in order.
- \`freeSlots(meetings, minutes)\` gives the gaps from 09:00 to 17:00 that last at least that long, in order.
`,
    'src/clock.js': `function toMinutes(time) {
  const [hours, minutes] = time.split(':').map(Number);
  return hours * 60 + minutes;
}

function toTime(minutes) {
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0')).join(':');
}

module.exports = { toMinutes, toTime };
`,
    'src/spans.js': `function merge(spans) {
  const merged = [];
  for (const [start, end] of [...spans].sort(([a], [b]) => a - b)) {
    const last = merged[merged.length - 1];
    if (last && start <= last[1]) {
      last[1] = Math.max(last[1], end);
    } else {
      merged.push([start, end]);
    }
  }
  return merged;
}

function gaps(spans, from, to) {
  const found = [];
  let free = from;
  for (const [start, end] of merge(spans)) {
    found.push([free, Math.min(start, to)]);
    free = Math.max(free, end);
  }
  return [...found, [free, to]];
}

module.exports = { merge, gaps };
`,
    'src/index.js': `const { toMinutes, toTime } = require('./clock.js');
const { gaps, merge } = require('./spans.js');

const convert = (spans, each) => spans.map((span) => span.map(each));

const busySpans = (meetings) => convert(merge(convert(meetings, toMinutes)), toTime);

function freeSlots(meetings, minutes) {
  const free = gaps(convert(meetings, toMinutes), toMinutes('09:00'), toMinutes('17:00'));
  return convert(free.filter(([start, end]) => end - start >= minutes), toTime);
}

module.exports = { busySpans, freeSlots };
`,
  },
  drawTest(random) {
    const time = (halves: number) => `${String(halves >> 1).padStart(2, '0')}:${halves % 2 ? '30' : '00'}`;
    const meeting = (start = randomInt(random, 16, 35)) => [time(start), time(start + randomInt(random, 1, 5))];
    const list = json(several(random, 1, 4, () => meeting()));
    const call = random() < 0.4 ? `busySpans(${list})` : `freeSlots(${list}, ${pick([30, 60, 90], random)})`;
    return `require('./src/index.js').${call}`;
  },
};

const cache: Project = {
  name: 'cache',
  files: {
    'README.md': `# cache

\`new Cache(capacity, lifetime)\` keeps at most \`capacity\` entries, and drops the least recently used one for room.

- \`set(key, value, now)\` stores an entry, which expires at \`now + lifetime\`. It counts as a use.
- \`get(key, now)\` gives the value and counts as a use. It gives null for an absent entry, and drops one whose time has come.
- \`keys()\` lists the keys, the least recently used first. \`stats()\` counts the hits and misses of \`get\`.
`,
    'src/recency.js': `class Recency {
  constructor() {
    this.keys = [];
  }

  remove(key) {
    this.keys = this.keys.filter((other) => other !== key);
  }

  touch(key) {
    this.remove(key);
    this.keys.push(key);
  }
}

module.exports = { Recency };
`,
    'src/index.js': `const { Recency } = require('./recency.js');

class Cache {
  constructor(capacity, lifetime) {
    Object.assign(this, { capacity, lifetime, entries: new Map(), order: new Recency(), hits: 0, misses: 0 });
  }

  drop(key) {
    this.entries.delete(key);
    this.order.remove(key);
  }

  set(key, value, now) {
    this.entries.set(key, { value, expires: now + this.lifetime });
    this.order.touch(key);
    if (this.entries.size > this.capacity) this.drop(this.order.keys[0]);
  }

  get(key, now) {
    const entry = this.entries.get(key);
    if (!entry || now >= entry.expires) {
      this.drop(key);
      this.misses += 1;
      return null;
    }
    this.order.touch(key);
    this.hits += 1;
    return entry.value;
  }

  keys() {
    return [...this.order.keys];
  }

  stats() {
    return { hits: this.hits, misses: this.misses };
  }
}

module.exports = { Cache };
`,
  },
  drawTest(random) {
    let now = 0;
    const step = () => {
      const key = pick(['a', 'b', 'c'], random);
      now += randomInt(random, 0, 2);
      return random() < 0.55
        ? `c.set('${key}', ${randomInt(random, 1, 99)}, ${now});`
        : `got.push(c.get('${key}', ${now}));`;
    };
    const start = `const c = new (require('./src/index.js').Cache)(2, ${randomInt(random, 2, 5)}), got = [];`;
    return `${start} ${several(random, 4, 8, step).join(' ')} ({ got, keys: c.keys(), ...c.stats() })`;
  },
};

const versions: Project = {
  name: 'versions',
  files: {
    'README.md': `# versions

Versions are MAJOR.MINOR.PATCH. \`matching(versions, range)\` gives those in the range, the newest first.

A range is conditions with spaces between them, all of which must hold: \`>=V\`, \`<V\`, \`~V\` (from V, with the same major and
minor) or \`^V\` (from V, with the same major; if that is 0, like \`~V\`).
`,
    'src/version.js': `const partsOf = (version) => version.split('.').map(Number);

function compare(a, b) {
  const [left, right] = [partsOf(a), partsOf(b)];
  return left[0] - right[0] || left[1] - right[1] || left[2] - right[2];
}

module.exports = { partsOf, compare };
`,
    'src/range.js': `const { compare, partsOf } = require('./version.js');

function holds(version, condition) {
  const [, operator, bound] = /^(>=|<|~|\\^)(.+)$/.exec(condition);
  if (operator === '<') return compare(version, bound) < 0;
  if (compare(version, bound) < 0) return false;
  if (operator === '>=') return true;
  const [major, minor] = partsOf(version);
  const [boundMajor, boundMinor] = partsOf(bound);
  if (operator === '^' && boundMajor > 0) return major === boundMajor;
  return major === boundMajor && minor === boundMinor;
}

const satisfies = (version, range) => range.split(' ').every((condition) => holds(version, condition));

module.exports = { satisfies };
`,
    'src/index.js': `const { satisfies } = require('./range.js');
const { compare } = require('./version.js');

function matching(versions, range) {
  return versions.filter((version) => satisfies(version, range)).sort((a, b) => compare(b, a));
}

module.exports = { matching };
`,
  },
  drawTest(random) {
    const version = () => `${randomInt(random, 0, 2)}.${pick([1, 2, 10], random)}.${randomInt(random, 0, 2)}`;
    const list = several(random, 4, 7, version);
    const range = several(random, 1, 2, () => pick(['>=', '<', '~', '^'], random) + pick(list, random)).join(' ');
    return `require('./src/index.js').matching(${json(list)}, ${json(range)})`;
  },
};

export const PROJECTS: readonly Project[] = [invoices, meetings, cache, versions];
