/** A noncharacter, which Unicode keeps for a program's own use. */
const BREAK = '\uFDD0';

/**
 * A conversation's ids. `apply_chat_template` alone would turn an `<|im_end|>` that a user types into the end of a turn.
 * So such a spelling is broken after its first character, and the pieces are tokenised apart.
 */
export function promptOf(tokenizer, messages) {
  const asText = (content) =>
    tokenizer.all_special_tokens.reduce(
      (text, token) => text.replaceAll(token, () => token[0] + BREAK + token.slice(1)),
      content,
    );
  return tokenizer
    .apply_chat_template(
      messages.map(({ role, content }) => ({ role, content: asText(content) })),
      { add_generation_prompt: true, tokenize: false },
    )
    .split(BREAK)
    .flatMap((piece) => tokenizer.encode(piece, { add_special_tokens: false }));
}
