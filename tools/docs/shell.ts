/** As much of the shell's syntax as samples use: quotes, continued lines and comments. */
const QUOTED = String.raw`'[^']*'|"(?:\\.|[^"\\])*"`;
const COMMAND = new RegExp(String.raw`(?:${QUOTED}|\\.|(?<!\S)#[^\n]*|[^\n])+`, 'gs');
const WORD = new RegExp(String.raw`#[^\n]*|(?:${QUOTED}|[^\s\\]|\\\S)+`, 'gs');

export const commandsIn = (script: string): string[] =>
  (script.match(COMMAND) ?? []).map((command) => command.trim()).filter((command) => /^[^#]/.test(command));

/** Quotes stay, so that a quoted `--word` is not taken for a flag. */
export const wordsOf = (command: string): string[] => (command.match(WORD) ?? []).filter((word) => word[0] !== '#');
