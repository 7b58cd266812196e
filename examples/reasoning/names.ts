import { pick, type Random } from '@temperkit/core';

const NAMES =
  `Abel Ada Agnes Ahmed Alba Anders Anika Arjun Astrid Basil Beatriz Bo Boris Bruno Camille Cedric Chloe Clara Dara
  Deon Diego Dolores Edgar Eli Elsa Emeka Esther Farid Felix Fiona Gareth Gemma Gloria Gus Hana Hector Hugo Ida Imran Ingrid Ivan
  Jada Jo Jonas Juanita Karim Keisha Kenji Lamar Latoya Lionel Lucia Mabel Marco Maurice Mei Milo Nadine Nestor Noor Olga Omar
  Oscar Pablo Petra Priscilla Quentin Ravi Rhonda Rosa Rufus Salma Sergei Stella Tariq Thelma Tyrone Ulrich Uma Vera Victor
  Wanda Wendell Ximena Yolanda Yusuf Zara Zeke`.split(/\s+/);

const ONSETS = 'b br ch d f g h j k l m n p r s sh t v w z'.split(' ');
const VOWELS = 'a a e e i o u ia ey'.split(' ');
const ENDINGS = ['', '', '', 'n', 'l', 's', 'r', 'lle', 'nda', 'ne', 'rt'];

/** Half are made up, so that a model learns to copy a name and not to recall one. */
export function drawName(random: Random): string {
  if (random() < 0.5) return pick(NAMES, random);
  const syllable = (): string => pick(ONSETS, random) + pick(VOWELS, random);
  const name = syllable() + (random() < 0.8 ? syllable() : '') + pick(ENDINGS, random);
  return name.charAt(0).toUpperCase() + name.slice(1);
}
