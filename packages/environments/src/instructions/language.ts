/** The languages that an instruction can ask for, by ISO 639-1 code, with the detector's ISO 639-3 code. */
// biome-ignore format: a table
export const LANGUAGES = {
  ar: 'arb', bg: 'bul', bn: 'ben', de: 'deu', en: 'eng', es: 'spa', fa: 'pes', fi: 'fin', fr: 'fra', gu: 'guj',
  he: 'heb', hi: 'hin', it: 'ita', ja: 'jpn', kn: 'kan', ko: 'kor', ml: 'mal', mr: 'mar', ne: 'npi', nl: 'nld',
  pa: 'pan', pl: 'pol', pt: 'por', ru: 'rus', sw: 'swh', ta: 'tam', te: 'tel', th: 'tha', tr: 'tur', uk: 'ukr',
  ur: 'urd', vi: 'vie', zh: 'cmn',
} as const;

export type Language = keyof typeof LANGUAGES;
export type LanguageTest = (text: string, language: Language) => boolean;

/** Trigrams rank a short text unsurely, so it is English if that comes near the best. Any other must win outright. */
const SHORT_TEXT = 200;
const NEAR_BEST = 0.85;

/** Loaded on demand: the detector is an ES module with large tables. */
export async function loadLanguageTest(): Promise<LanguageTest> {
  const { francAll } = await import('franc');
  const only = Object.values(LANGUAGES);
  return (text, language) => {
    const needed = language === 'en' && text.length < SHORT_TEXT ? NEAR_BEST : 1;
    return francAll(text, { only, minLength: 1 }).some(
      ([code, score]) => code === LANGUAGES[language] && score >= needed,
    );
  };
}
