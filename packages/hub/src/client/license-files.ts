export const MODEL_CARD = 'README.md';
/** Under its own name, the card would describe the export as if it were the base. */
export const BASE_CARD = 'BASE_MODEL_CARD.md';

/** Such as `LICENSE`, `LICENSE-MODEL`, `MODEL_LICENSE.txt`, `NOTICE` and Llama's `USE_POLICY.md`. */
export const isLicenseFile = (name: string): boolean =>
  /^([\w-]+[_-])?(licen[cs]e|copying|notice|use_policy)([_-][\w-]+)?(\.(txt|md|pdf|html|model|code))?$/i.test(name);
