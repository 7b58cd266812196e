/** The one short answer that a reply commits to. As with numbers, it is chosen before the right one is consulted. */

/** Equal for answers that differ only in case, accents, punctuation, spacing or articles. `-5`, `3.5` and `C++` keep theirs. */
export function answerKey(answer: string): string {
  const plain = answer
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3}(?!\d))/g, '')
    // Initials are one word, or the "a" of "L.A." would go as an article.
    .replace(/(?<=(?<!\p{L})\p{L})\. ?(?=\p{L}(?!\p{L}))/gu, '')
    .replaceAll('−', '-')
    .replaceAll('&', ' and ');
  const words = plain.match(/(?:(?<!\S)-)?\d+(?:\.\d+)*|[\p{L}\p{M}]+[+#]*/gu) ?? [];
  // A closing "a" is a letter, as in "vitamin A".
  const kept = words.filter((word, i) => i === words.length - 1 || !/^(?:an?|the)$/.test(word));
  return kept.map((word) => (/\d$/.test(word) ? `${word} ` : word)).join('');
}

/** What is in `<answer>` tags, or else after "Answer:", or else the whole reply. Answers that differ are no answer. */
export function shortAnswer(reply: string): string | undefined {
  const marked = [/<answer>([^<]*)<\/answer>/gi, /\banswer(?: is\b|\**:)(.*)/gi]
    .map((mark) => Array.from(reply.matchAll(mark), ([, text = '']) => text))
    .find((found) => found.length > 0) ?? [reply];
  return new Set(marked.map(answerKey)).size === 1 ? marked[0] : undefined;
}
