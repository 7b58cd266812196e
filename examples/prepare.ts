/** The default export of an example's `prepare.ts`, which `npm run example` calls before it runs the recipe. */
export type Prepare = (given: {
  /** The folder that holds `bbh/`, `blindtest/` and `workbench/`, if there is one. */
  benchmarks: string | undefined;
  /** The value of one of the example's own flags. */
  flag(name: string): string | undefined;
}) => Promise<{
  /** Rows by name, to be written as `data/NAME.jsonl` beside the recipe. */
  files: Record<string, readonly object[]>;
  /** As for `--set`. */
  settings?: string[];
}>;
