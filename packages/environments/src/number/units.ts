/** Tells a unit from algebra: `5 apples` and `5cm` are the number 5, and `5x`, `5i` and `5 squared` are not. */

/** Symbols that may touch their number, or have no vowel. */
export const UNIT_SYMBOL =
  '(?:[kcmdnµμ]?[mgsLl]|[kMGm]?(?:W|Wh|J|N|V|A|Hz|Pa|B|b)|hr?s?|min|sec|ft|in|yds?|mi|lbs?|oz|mph|k[pm]h|rpm|tb?sp|pts?|pcs|cc|sq|yrs?|px|[ap]m|[KCFΩ])';

const SYMBOL = new RegExp(`^${UNIT_SYMBOL}$`, 'u');
/** Words that change a number, or leave it open. */
const NO_UNIT =
  /^(?:or|and|not|least|most|plus|minus|over|root|sqrt|pi|factorial|hundred|dozen|halves|(?:third|four?th|fifth|tenth)s|sin|cos|tan|log|maybe|perhaps)$/i;
const SHAPE =
  /^(?:\s?[%\p{Sc}]|\s?°\s?[CF]?|\^?\{?(?:st|nd|rd|th)\}?)?((?:[\s/·-]?\p{L}[\p{L}'²³⁻¹.]*(?![\p{L}'²³⁻¹.]))*)\s?\$?\.?$/u;

/** Whether the text after a number is nothing, or only its unit. */
export function isUnit(text: string): boolean {
  const written = SHAPE.exec(text.replace(/\s+/g, ' ').trimEnd())?.[1];
  if (written === undefined || /^\s?(?:squared|cubed)/i.test(written)) return false;
  const words = written.match(/\p{L}+/gu) ?? [];
  return words.every((word, index) => {
    if (SYMBOL.test(word) || !/[\p{sc=Latin}\p{sc=Greek}]/u.test(word)) return true;
    if (index > 0 && word.length === 1) return word === 'a' || written.includes('.');
    const touchesNumber = index === 0 && text.startsWith(word);
    const isWord = word.length > (touchesNumber ? 3 : 1) && !/^[w-z]+$/.test(word);
    return (isWord || /^ [ap]\.m\./i.test(written)) && !NO_UNIT.test(word);
  });
}
