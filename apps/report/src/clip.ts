const MOST_CHARACTERS = 20_000;

/** Keeps the start and the end of a long text, and says how much is missing. */
export function clip(text: string): string {
  if (text.length <= MOST_CHARACTERS) return text;
  const characters = [...text];
  const missing = characters.length - MOST_CHARACTERS;
  if (missing <= 0) return text;
  const gap = `\n[… ${missing.toLocaleString('en')} more characters in the log …]\n`;
  return characters.toSpliced(MOST_CHARACTERS / 2, missing, gap).join('');
}
