/** A model's terms, which most licenses ask to be passed on with whatever is made from it. */
import { copyFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const MODEL_CARD = 'README.md';
/** Under its own name, the card would describe the export as if it were the base. */
const BASE_CARD = 'BASE_MODEL_CARD.md';

/** Such as `LICENSE`, `LICENSE-MODEL`, `MODEL_LICENSE.txt`, `NOTICE` and Llama's `USE_POLICY.md`. */
export const isLicenseFile = (name: string): boolean =>
  /^([\w-]+[_-])?(licen[cs]e|copying|notice|use_policy)([_-][\w-]+)?(\.(txt|md|pdf|html|model|code))?$/i.test(name);

/** Copies the license files. Without any, it copies a model card that names a license. */
export function copyLicense(from: string, to: string): void {
  const files = readdirSync(from).filter((name) => statSync(join(from, name), { throwIfNoEntry: false })?.isFile());
  const terms = files.filter((name) => isLicenseFile(name) || name === BASE_CARD);
  for (const name of terms) copyFileSync(join(from, name), join(to, name));
  if (terms.length > 0 || !files.includes(MODEL_CARD)) return;
  const card = join(from, MODEL_CARD);
  if (/^license:/m.test(readFileSync(card, 'utf8'))) copyFileSync(card, join(to, BASE_CARD));
}
