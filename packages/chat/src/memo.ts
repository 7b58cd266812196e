const REMEMBERED_CHARACTERS = 1 << 20;

/** Remembers what `compute` returned for each text, and starts afresh once the texts fill its memory. */
export function memoize<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  let characters = 0;
  return (text) => {
    const remembered = known.get(text);
    if (remembered !== undefined) return remembered;
    if (characters > REMEMBERED_CHARACTERS) {
      known.clear();
      characters = 0;
    }
    const value = compute(text);
    known.set(text, value);
    characters += text.length;
    return value;
  };
}
