import { createVerifier, requireAnswer, type Verifier } from './verifier.ts';

export interface MatchOptions {
  /** Default false. */
  caseSensitive?: boolean;
}

function canonical(text: string, { caseSensitive = false }: MatchOptions): string {
  const tidy = text
    .normalize('NFC')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/(?<=[^.])\.$/, '');
  return caseSensitive ? tidy : tidy.toLowerCase();
}

/** Equality that overlooks spacing, one closing full stop and how accents are encoded. */
export function isSameText(a: string, b: string, options: MatchOptions): boolean {
  return canonical(a, options) === canonical(b, options);
}

/** Scores 1 when the whole reply is the task's answer. */
export function exactMatchEnvironment(options: MatchOptions = {}): Verifier {
  return createVerifier((task) => {
    const answer = requireAnswer(task);
    return (reply) => isSameText(reply, answer, options);
  });
}
