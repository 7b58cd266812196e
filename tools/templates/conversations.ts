import type { AssistantMessage, Message, ToolCall, ToolSpec } from '@temperkit/core';

const properties = {
  title: { type: 'string', description: 'What to call it' },
  code: { type: 'string', description: "The owner's code" },
  guests: { type: 'integer', description: 'How many', minimum: 1 },
  hours: { type: 'number', description: 'How long' },
  price: { type: 'number', description: 'In €' },
  outdoors: { type: 'boolean', description: 'Whether it is', default: false },
  note: { type: ['string', 'null'], description: 'Anything else' },
  tags: { type: 'array', description: 'Labels', items: {} },
  place: { type: 'object', description: 'Where', properties: { city: { type: 'string', description: 'Its name' } } },
};
const unit = { type: 'string', description: 'The scale', enum: ['°C', '°F'] };
const weather = {
  type: 'object',
  properties: { city: { type: 'string', description: 'Its name' }, unit },
  required: ['city'],
};

export const TOOLS: ToolSpec[] = [
  {
    type: 'function',
    function: {
      name: 'book',
      description: 'Books a room.',
      parameters: { type: 'object', properties, required: ['title'] },
    },
  },
  { type: 'function', function: { name: 'get_weather', description: 'Says "warm" if t > 20.', parameters: weather } },
];

const call = (id: string, name: string, text: string): ToolCall => ({
  id,
  type: 'function',
  function: { name, arguments: text },
});
const BOOK = call(
  'a1B2c3D4e',
  'book',
  String.raw`{"title": "Zoë's \"fête\" 🙂\n  in C:\\new", "code": "0042", "guests": 12345678901234567890, "hours": 2.0, "price": -0.25, ` +
    String.raw`"outdoors": true, "note": null, "tags": ["a\nb", 1, false, null], "place": {"city": "東京", "2": [], "1": {}}}`,
);
const WEATHER = call('f5G6h7I8j', 'get_weather', '{"city": "São Paulo", "unit": "°C"}');

const user = (content: string): Message => ({ role: 'user', content });
const reply = (content: string, ...tool_calls: ToolCall[]): AssistantMessage => ({
  role: 'assistant',
  content,
  ...(tool_calls.length > 0 && { tool_calls }),
});
const result = ({ id, function: { name } }: ToolCall, content: string): Message => ({
  role: 'tool',
  tool_call_id: id,
  name,
  content,
});

const SYSTEM: Message = { role: 'system', content: 'You plan events.' };
const QUESTION = user('Book a room, and check the weather.');
const [BOOKED, WARM] = [result(BOOK, '{"room": "Salle d’été"}'), result(WEATHER, 'Warm:\n24 °C')];
const ANSWER = reply('Booked. It is 24 °C in 東京 🙂');

export const CHATS: Record<string, Message[]> = {
  'a chat': [user("It's naïve: 数学 🙂\t12345 ,\n\n  twice."), ANSWER, user('Why?'), reply('Summer.')],
  'a chat with a system message': [SYSTEM, QUESTION, ANSWER, QUESTION, reply('Done.')],
};

export const TOOL_LOOPS: Record<string, Message[]> = {
  'two calls in one turn': [QUESTION, reply('', BOOK, WEATHER), BOOKED, WARM, ANSWER],
  'two turns of one call': [QUESTION, reply('', BOOK), BOOKED, reply('', WEATHER), WARM, ANSWER],
  'calls after a system message': [
    SYSTEM,
    QUESTION,
    reply('', BOOK),
    BOOKED,
    ANSWER,
    user('And there?'),
    reply('', WEATHER),
    WARM,
    ANSWER,
  ],
};

export const THINKING_LOOP: Message[] = [
  QUESTION,
  { ...reply('', BOOK), reasoning_content: 'Book first.' },
  BOOKED,
  { ...ANSWER, reasoning_content: 'Sum up.' },
];

/** What few published templates can write unaided. An export must write it as training does. */
export const AWKWARD_LOOP: Message[] = [
  SYSTEM,
  QUESTION,
  { ...reply('Booking.', { ...BOOK, id: 'call_1' }, { ...WEATHER, id: 'call_2' }), reasoning_content: 'Two calls.' },
  result({ ...BOOK, id: 'call_1' }, 'Booked'),
  result({ ...WEATHER, id: 'call_2' }, 'Warm'),
  user('Thanks.'),
  { ...ANSWER, reasoning_content: 'Sum up.' },
];
