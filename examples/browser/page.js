const [turns, status, form, controls, input] = ['#turns', '#status', 'form', 'fieldset', 'input'].map((selector) =>
  document.querySelector(selector),
);
const worker = new Worker('worker.js', { type: 'module' });

/** The page holds the conversation, always as text and never as HTML. */
function addTurn(role, content) {
  turns.append(Object.assign(document.createElement('li'), { className: role, textContent: content }));
}

function finish(message) {
  status.textContent = message;
  controls.disabled = false;
  input.focus();
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  addTurn('user', input.value);
  worker.postMessage([...turns.children].map((turn) => ({ role: turn.className, content: turn.textContent })));
  addTurn('assistant', '');
  input.value = '';
  controls.disabled = true;
  status.textContent = 'Writing…';
});

form.addEventListener('reset', () => turns.replaceChildren());

worker.addEventListener('message', ({ data }) => {
  if (data.type === 'text') turns.lastElementChild.append(data.text);
  else finish(data.status);
});

worker.addEventListener('error', ({ message = 'the worker did not start' }) => {
  status.textContent = `The model cannot be loaded: ${message}`;
});
