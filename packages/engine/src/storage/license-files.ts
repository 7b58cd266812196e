/** A model's terms, which most licenses ask to be passed on with whatever is made from it. */
import { copyFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_CARD, isLicenseFile, MODEL_CARD } from '@temperkit/hub/internal';

/** Copies the license files. Without any, it copies a model card that names a license. */
export function copyLicense(from: string, to: string): void {
  const files = readdirSync(from).filter((name) => statSync(join(from, name), { throwIfNoEntry: false })?.isFile());
  const terms = files.filter((name) => isLicenseFile(name) || name === BASE_CARD);
  for (const name of terms) copyFileSync(join(from, name), join(to, name));
  if (terms.length > 0 || !files.includes(MODEL_CARD)) return;
  const card = join(from, MODEL_CARD);
  if (/^license:/m.test(readFileSync(card, 'utf8'))) copyFileSync(card, join(to, BASE_CARD));
}
