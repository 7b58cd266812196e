/**
 * Inspect, write a rubric, score by it, add up. Each step is a separate conversation that code starts with the results
 * of the one before, so the model cannot skip a step, or bend the rubric round a verdict.
 */
import { at, createLimiter } from '@temperkit/core';
import type { Sheet } from '../audit.ts';
import type { Brief, Entry } from '../group.ts';
import { once } from '../once.ts';
import { clip, quoteFields } from '../quote.ts';
import { freezeRubric, type Rubric, totalOf, verdictOf } from '../scorepad.ts';
import { type InspectSettings, inspect } from './inspect.ts';
import { fieldsOf, type GroupContext, type InspectedEntry, type Protocol } from './protocol.ts';
import type { Style } from './style.ts';

interface Settings extends InspectSettings {
  maxCriteria: number;
  /** The user's own. */
  rubric?: Rubric;
}

const OPEN_FORKS = 4;
const EXAMPLES = 8;
const EXAMPLE_CHARS = 4000;
/** Stands for a criterion in an estimate. */
const TYPICAL_CRITERION = { text: 'x'.repeat(100), weight: 1 };

/** Candidates are sorted by their text, so that the rubric does not depend on their order. */
function examplesOf(inspected: readonly InspectedEntry[]): InspectedEntry[] {
  const sorted = inspected.toSorted((a, b) => Number(a.text > b.text) - Number(a.text < b.text));
  const count = Math.min(EXAMPLES, sorted.length);
  return Array.from({ length: count }, (_, index) => at(sorted, Math.floor((index * sorted.length) / count)));
}

function rubricData(brief: Brief, examples: readonly InspectedEntry[]): string {
  const fields = examples.map(({ text, evidence, findings, ...entry }, index) =>
    fieldsOf(`Response ${index + 1}`, {
      ...entry,
      text: clip(text, EXAMPLE_CHARS),
      evidence: evidence && clip(evidence, EXAMPLE_CHARS),
      findings: findings && { ...findings, observations: findings.observations.slice(-2) },
    }),
  );
  return quoteFields(Object.assign({}, brief, ...fields));
}

function openComparer(context: GroupContext, style: Style, settings: Settings): ReturnType<Protocol['open']> {
  const { brief, entries, converse, audit } = context;
  const limit = createLimiter(OPEN_FORKS);
  const inspected = new Map<Entry, Promise<InspectedEntry>>();
  const loneSheets = new Map<Entry, Promise<Sheet>>();
  let written: Promise<Rubric> | undefined;

  const examine = (entry: Entry): Promise<InspectedEntry> =>
    once(inspected, entry, async () => {
      const { sandbox } = entry;
      return { ...entry, findings: sandbox && (await limit(() => inspect(entry, sandbox, context, settings))) };
    });

  const writeRubric = async (): Promise<Rubric> => {
    // A candidate that cannot be inspected loses its own matches, and the others go on.
    const outcomes = await Promise.allSettled(entries.map(examine));
    const examples = examplesOf(outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : [])));
    if (examples.length === 0) throw outcomes.find((outcome) => outcome.status === 'rejected')?.reason;
    const call = style.rubric(rubricData(brief, examples));
    return freezeRubric(await converse('rubric', examples, call.messages).ask(call));
  };

  const fillSheet = async (shown: readonly Entry[]): Promise<Sheet> => {
    written ??= settings.rubric ? Promise.resolve(settings.rubric) : writeRubric();
    const rubric = await written;
    audit.rubric = rubric;
    const byCriterion: number[][] = [];
    for (const call of style.scores(brief, rubric, await Promise.all(shown.map(examine)))) {
      byCriterion.push(...(await converse('score', shown, call.messages).ask(call)));
    }
    const scores = shown.map((_, position) => byCriterion.map((row) => at(row, position)));
    const totals = scores.map((row) => totalOf(rubric, row));
    const sheet = { candidates: shown.map(({ index }) => index), scores, totals };
    audit.sheets.push(sheet);
    return sheet;
  };

  const scoreAlone = async (entry: Entry): Promise<number> =>
    at((await once(loneSheets, entry, () => fillSheet([entry]))).totals, 0);
  return {
    scoreAlone,
    async compare(a, b) {
      if (!style.sideBySide) return verdictOf(await scoreAlone(a), await scoreAlone(b));
      const { totals } = await fillSheet([a, b]);
      return verdictOf(at(totals, 0), at(totals, 1));
    },
  };
}

export function rubricFirst(style: Style, settings: Settings): Protocol {
  return {
    open: (context) => openComparer(context, style, settings),
    plan(brief, entries, showings) {
      if (showings.length === 0) return [];
      const rubric = settings.rubric ?? Array.from({ length: settings.maxCriteria }, () => TYPICAL_CRITERION);
      const sheets = style.sideBySide ? showings : [...new Set(showings.flat())].map((entry) => [entry]);
      return [
        ...(settings.rubric ? [] : [style.rubric(rubricData(brief, examplesOf(entries)))]),
        ...sheets.flatMap((shown) => style.scores(brief, rubric, shown)),
      ];
    },
  };
}
