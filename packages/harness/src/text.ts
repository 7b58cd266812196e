/** Cuts the middle out of a long text: commands put their context first and their verdict last. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  // A cut can fall inside a surrogate pair, and servers refuse half of one.
  const head = text.slice(0, Math.ceil(maxChars / 2)).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - Math.floor(maxChars / 2)).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[${text.length - head.length - tail.length} characters cut]\n${tail}`;
}

/** Sets text apart in a prompt, inside a fence that nothing in the text can close. */
export function fenced(text: string): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

export function paragraphs(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}
