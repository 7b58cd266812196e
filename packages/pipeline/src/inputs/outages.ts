const MOST_WARNINGS = 3;

export interface OutageWatch {
  note(reason: string): void;
  /** The latest reason, if there has been one since the run started or resumed. */
  readonly latest: string | undefined;
}

/** Warns of a domain's first few different outages. The logs have them all. */
export function watchOutages(domain: string, warn: (message: string) => void): OutageWatch {
  const told = new Set<string>();
  const watch = {
    latest: undefined as string | undefined,
    note(reason: string) {
      watch.latest = reason;
      if (told.has(reason) || told.size >= MOST_WARNINGS) return;
      told.add(reason);
      warn(`domains.${domain}: an attempt met an outage, so it is neither graded nor trained on: ${reason}`);
    },
  };
  return watch;
}
