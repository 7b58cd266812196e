/** The starts of chat templates' markers, such as `<|im_end|>` and `[INST]`, and the line breaks that JSON allows. */
const UNSAFE = /<(?![ =])|\[(?=\/?[A-Z_]{3,}\])|[\u0085\u2028\u2029]/g;

/**
 * A value as one line of JSON, which `JSON.parse` restores exactly.
 *
 * Text inside it cannot close its string, begin a line of the prompt, or spell a marker that a server would tokenise as
 * the end of a turn. It can still try to persuade: calibration measures that.
 */
export function quote(value: unknown): string {
  return JSON.stringify(value).replace(UNSAFE, (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A line of `Label: value` for each field that has a value. */
export function quoteFields(fields: Readonly<Record<string, unknown>>): string {
  return Object.entries(fields)
    .flatMap(([label, value]) => (value === undefined ? [] : `${label}: ${quote(value)}`))
    .join('\n');
}

/** Keeps both ends of a long text, and says how much is missing. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.ceil(most / 2);
  return `${text.slice(0, half)} … (${text.length - 2 * half} characters left out) … ${text.slice(-half)}`;
}
