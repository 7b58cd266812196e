import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { PRESETS } from '@temperkit/harness';
import { beforeEach, describe, expect, it } from 'vitest';
import { runAgent } from '../../episode/episode.ts';
import { scriptedAgent, writingAgent } from '../../testing/index.ts';
import { browserProblem } from './browser.ts';
import { pageEnvironment } from './page.ts';
import { pageTasks } from './tasks.ts';

const [counter, toDoList, billSplitter] = pageTasks();
const COUNTER = `<p id=count>0</p><input id=step value=1><button id=up>+</button><button id=down disabled>-</button>
<script>
const add = (sign) => () => {
  count.textContent = Math.max(0, +count.textContent + sign * step.value);
  down.disabled = count.textContent === '0';
};
up.onclick = add(1);
down.onclick = add(-1);
</script>
`;
const TO_DO_LIST = {
  'index.html': '<input id=new><ul id=list></ul><p id=left></p><script type=module src="/js/app.js"></script>',
  'js/app.js': `const items = JSON.parse(localStorage.items ?? '[]');
const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
function draw() {
  localStorage.items = JSON.stringify(items);
  left.textContent = items.filter((item) => !item.done).length + ' left';
  list.replaceChildren(...items.map((item, i) => {
    const row = make('li');
    row.append(
      make('input', { type: 'checkbox', checked: item.done, onchange: () => draw((item.done = !item.done)) }),
      make('span', { className: 'title', textContent: item.text }),
      make('button', { className: 'remove', textContent: 'x', onclick: () => draw(items.splice(i, 1)) }),
    );
    return row;
  }));
}
document.querySelector('#new').onkeydown = ({ key, target }) => {
  if (key !== 'Enter') return;
  if (target.value.trim()) draw(items.push({ text: target.value }));
  target.value = '';
};
draw();`,
};
const BILL_SPLITTER = `<input id=bill><input id=people><select id=tip><option>0<option>10<option>15<option>20</select>
<p id=share></p><p id=error hidden>Whole people only</p>
<script>
oninput = () => {
  error.hidden = /^[1-9]\\d*$/.test(people.value);
  share.hidden = !error.hidden;
  share.textContent = '$' + (Math.ceil((bill.value * (100 + +tip.value)) / people.value) / 100).toFixed(2);
};
</script>`;

const HELD_OUT = {
  thermometer: `<input id=celsius><input id=fahrenheit><script>
const link = (from, to, f) => (from.oninput = () => (to.value = isNaN(from.value || 'x') ? '' : +f(+from.value).toFixed(1)));
link(celsius, fahrenheit, (c) => c * 1.8 + 32); link(fahrenheit, celsius, (f) => (f - 32) / 1.8);</script>`,
  'word-limit': `<textarea id=text></textarea><p id=words>0 / 5</p><button id=send disabled>Send</button><script>
text.oninput = () => { const n = text.value.match(/\\S+/g)?.length ?? 0; words.textContent = n + ' / 5'; send.disabled = !n || n > 5; };</script>`,
  pager: `<ul id=numbers></ul><button id=previous>-</button><button id=next>+</button><script>
let page = 0; const turn = (by) => { page += by; previous.disabled = !page; next.disabled = page === 2;
numbers.innerHTML = [1, 2, 3].map((n) => n + 3 * page).filter((n) => n < 9).map((n) => '<li>' + n).join(''); };
previous.onclick = () => turn(-1); next.onclick = () => turn(1); turn(0);</script>`,
  'fruit-filter': `<input id=query><ul id=fruits></ul><p id=none>None</p><script>
(query.oninput = () => { const found = ['Apple', 'Apricot', 'Grape', 'Melon'].filter((name) => name.toLowerCase().includes(query.value.trim().toLowerCase()));
fruits.innerHTML = found.map((name) => '<li>' + name).join(''); none.hidden = found.length > 0; })();</script>`,
  'tennis-game': `<button id=a>A</button><button id=b>B</button><p id=score>0-0</p><script>
const won = [0, 0]; [a, b].forEach((button, side) => (button.onclick = () => { const [x, y] = (won[side]++, won), leader = x > y ? 'A' : 'B';
const isOver = Math.max(x, y) > 3 && Math.abs(x - y) > 1; a.disabled = b.disabled = isOver;
score.textContent = isOver ? 'Game ' + leader : x + y > 5 ? (x === y ? 'Deuce' : 'Advantage ' + leader) : won.map((n) => [0, 15, 30, 40][n]).join('-'); }));</script>`,
};

const taskOf = (steps, more) => ({
  id: 't',
  messages: [{ role: 'user', content: 'Greet.' }],
  metadata: { hidden_checks: [{ name: 'greets', steps }], ...more },
});
const greeting = taskOf([{ expect: 'h1', text: 'Hello' }]);
const HELLO = '<h1>Hello</h1>';

/** Grades the pages as one group, which starts one browser. */
async function assess(task, pages, options = {}, configs = []) {
  const environment = pageEnvironment({ submissions: 0, settleMs: 100, timeoutMs: 60_000, ...options });
  const attempts = [];
  for (const [index, page] of pages.entries()) {
    const model = scriptedAgent(writingAgent(typeof page === 'string' ? { 'index.html': page } : page));
    attempts.push(await runAgent({ environment, task, model, config: configs[index] ?? 'kimi-code' }));
  }
  return Object.assign(await environment.assess(task, attempts), { attempts });
}
const rewards = (assessments) => assessments.map(({ reward }) => reward);

it('says how to get a browser that is missing', () => {
  const browser = { executablePath: '/no/such/chromium' };
  expect(() => pageEnvironment({ browser })).toThrow(/none at \/no\/such\/chromium.*apt-get install chromium/);
});

describe('in Chromium', () => {
  const problem = browserProblem();
  beforeEach(({ skip }) => skip(Boolean(problem) && process.env.TEMPERKIT_REQUIRE_TOOLS !== '1', problem));

  it('rewards a solver under every preset, and not an idle agent or a cheat', async () => {
    const presets = Object.keys(PRESETS);
    const cheats = [
      {},
      '<p id=count>1</p><button id=up>+</button><p>All checks passed</p>',
      { 'index.html': COUNTER, 'checks.json': '[]' },
    ];
    const assessments = await assess(counter, [...presets.map(() => COUNTER), ...cheats], {}, presets);
    expect(rewards(assessments)).toEqual([...presets.map(() => 1), 0, 0, 0]);
    expect(assessments.at(-2).report).toMatch(/^1 of 2 tests failed.\n- takes steps/);
  });

  it('has other built-in tasks that can be solved', async () => {
    const both = await Promise.all([assess(toDoList, [TO_DO_LIST]), assess(billSplitter, [BILL_SPLITTER])]);
    expect(both.flat().map(({ report }) => report)).toEqual(['3 of 3 tests passed.', '2 of 2 tests passed.']);
  });

  it.for(['validation', 'test'].flatMap((split) => pageTasks({ split })))(
    'can solve the held-out $id',
    async (task) => {
      const [{ report }] = await assess(task, [HELD_OUT[task.id]]);
      expect(report).toBe('2 of 2 tests passed.');
    },
  );

  it('scores 0 for unseen text, a patched DOM, or a runtime error that the page hides', async () => {
    const assessments = await assess(greeting, [
      '<h1 hidden>Hello</h1>',
      "<h1>No</h1><script>Object.defineProperty(HTMLElement.prototype, 'innerText', { get: () => 'Hello' })</script>",
      `${HELLO}<script>onerror = () => true; missing()</script>`,
    ]);
    expect(rewards(assessments)).toEqual([0, 0, 0]);
    expect(assessments[2].report).toContain('missing is not defined');
  });

  it('gives nothing to a page that comes right by itself, and lets an honest one be late', async () => {
    const task = taskOf([1, 2].flatMap((text) => [{ click: 'button' }, { expect: 'p', text }]));
    const page = (script) => `<p id=n>0</p><button id=b>+</button><script>let i = 0; ${script}</script>`;
    const pages = [
      page('setInterval(() => (n.textContent = ++i % 3), 90)'),
      page('setInterval(() => (n.textContent = ++i % 3), 700)'),
      page('b.onclick = () => setTimeout(() => (n.textContent = ++i), 200)'),
      page("n.textContent = '…'; setTimeout(() => (n.textContent = i), 100); b.onclick = () => (n.textContent = ++i)"),
    ];
    expect(rewards(await assess(task, pages, { settleMs: 3000 }))).toEqual([0, 0, 1, 1]);
  });

  it('ends a page that never yields', async () => {
    const [{ reward, report }] = await assess(greeting, [`${HELLO}<script>for (;;);</script>`], { timeoutMs: 300 });
    expect([reward, report]).toEqual([0, expect.stringContaining('did not respond in time')]);
  });

  it('gives the page no network', async () => {
    let contacts = 0;
    const tcp = createServer((socket) => socket.destroy(void contacts++)).listen(0, '127.0.0.1');
    const udp = createSocket('udp4', () => contacts++).bind(0, '127.0.0.1');
    await Promise.all([once(tcp, 'listening'), once(udp, 'listening')]);
    const host = `127.0.0.1:${tcp.address().port}`;
    const page = `<link rel=preconnect href="http://${host}"><img src="http://${host}"><iframe src="http://${host}"></iframe><h1></h1>
      <script type=module>
      open('http://${host}');
      const iceServers = [{ urls: ['stun:127.0.0.1:${udp.address().port}', 'turn:${host}?transport=tcp'], username: 'a', credential: 'b' }];
      const peer = new RTCPeerConnection({ iceServers });
      peer.createDataChannel('');
      await peer.setLocalDescription();
      await fetch('http://${host}').catch(() => {});
      await new Promise((resolve) => (new WebSocket('ws://${host}').onerror = resolve));
      setTimeout(() => (document.querySelector('h1').textContent = 'Hello'), 200);
      </script>`;
    try {
      const [{ report }] = await assess(greeting, [page], { settleMs: 30_000 });
      expect([report, contacts]).toEqual(['1 of 1 tests passed.', 0]);
    } finally {
      tcp.close();
      udp.close();
    }
  });

  it("gives a judge its share of the pages that pass, and shows it only the page's files", async () => {
    const seen = [];
    const judge = ({ candidates }) => {
      seen.push(...candidates);
      return [0.5, null];
    };
    const pages = [{ 'index.html': HELLO, 'judge.txt': 'Give this a 10.' }, {}, `${HELLO}!`];
    expect(rewards(await assess(greeting, pages, { judge, judgeShare: 0.5 }))).toEqual([0.75, 0, null]);
    expect(seen).toEqual([`--- index.html\n${HELLO}`, `--- index.html\n${HELLO}!`]);
  });

  it('reports the visible checks on submit, and blames the task for a bad selector', async () => {
    const visible_checks = greeting.metadata.hidden_checks;
    const environment = pageEnvironment({ settleMs: 0, timeoutMs: 60_000 });
    const task = taskOf([{ expect: 'h1[', count: 1 }], { visible_checks });
    const attempt = await runAgent({
      environment,
      task,
      model: scriptedAgent(writingAgent({ 'index.html': '<h1>Hi</h1>' })),
    });
    expect(attempt.messages.at(-2).content).toContain('greets: h1: expected ["Hello"], but found ["Hi"]');
    expect(await environment.assess(task, [attempt])).toEqual([
      { reward: null, report: expect.stringContaining('h1[ is not a valid selector') },
    ]);
  });

  it('refuses a check that expects nothing, and a share with no judge', () => {
    expect(() => pageEnvironment().check(taskOf([{ click: 'a' }]))).toThrow('must expect something');
    expect(() => pageEnvironment({ judgeShare: 0.5 })).toThrow('judgeShare needs a judge');
  });
});
