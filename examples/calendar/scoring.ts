/** What the scripts that score a model have in common. */

/** Of one attempt. */
export const LIMITS = { turns: 16, turnTokens: 320 };
