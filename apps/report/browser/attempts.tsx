import { useState } from 'preact/hooks';
import type { Chunk, Outcome } from '../src/report.ts';
import { type Filter, linkTo, mayHold, OUTCOMES, useFilter } from './filter.ts';
import { distinct } from './format.ts';
import { GroupView, outcomesOf, Pip } from './group.tsx';
import { type Found, type Search, useSearch } from './search.ts';
import './attempts.css';

const PAGE = 50;
const PREVIEW_CHARACTERS = 120;

function Controls({ stages, filter, onChange }: { stages: string[]; filter: Filter; onChange(change: Filter): void }) {
  return (
    <div class="filters">
      <select
        aria-label="Stage"
        value={filter.stage}
        onChange={({ currentTarget }) => onChange({ stage: currentTarget.value })}
      >
        {stages.map((id) => (
          <option key={id}>{id}</option>
        ))}
      </select>
      <input
        type="number"
        min={1}
        aria-label="Step"
        placeholder="any step"
        value={filter.step ?? ''}
        onInput={({ currentTarget: { value } }) => onChange({ step: value ? Number(value) : undefined })}
      />
      <select
        aria-label="Outcome"
        value={filter.outcome ?? ''}
        onChange={({ currentTarget: { value } }) => onChange({ outcome: (value as Outcome) || undefined })}
      >
        <option value="">any outcome</option>
        {Object.entries(OUTCOMES).map(([outcome, name]) => (
          <option key={outcome} value={outcome}>
            {name}
          </option>
        ))}
      </select>
      <input
        type="search"
        aria-label="Text"
        placeholder="text in a prompt, a reply or a tool call"
        value={filter.text ?? ''}
        onInput={({ currentTarget }) => onChange({ text: currentTarget.value })}
      />
    </div>
  );
}

function countOf({ found: { length }, state, error }: Search): string {
  if (error) return `The attempts could not be read. ${error}`;
  if (state === 'searching') return 'Searching…';
  if (state === 'more') return `The first ${length} attempts that match.`;
  return length === 1 ? '1 attempt matches.' : `${length || 'No'} attempts match.`;
}

function Row({ found, filter, isOpen, onOpen }: { found: Found; filter: Filter; isOpen: boolean; onOpen(): void }) {
  const { id, group, index } = found;
  const attempt = group.attempts[index];
  const prompt = attempt?.turns.findLast(({ role }) => role === 'user')?.content ?? group.task;
  const open = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    onOpen();
  };
  return (
    attempt && (
      <a href={linkTo({ ...filter, open: id })} aria-current={isOpen} onClick={open}>
        <small>
          <Pip reward={attempt.reward} /> step {group.step} · {outcomesOf(attempt)} · {attempt.sampled} tokens
        </small>
        <span class="preview">{prompt.slice(0, PREVIEW_CHARACTERS)}</span>
        <span class="preview reply">{attempt.turns.at(-1)?.content.slice(0, PREVIEW_CHARACTERS)}</span>
      </a>
    )
  );
}

export function Attempts({ chunks, firstStage, isLive }: { chunks: Chunk[]; firstStage?: string; isLive: boolean }) {
  const stages = distinct(chunks.map(({ stage }) => stage));
  const [linked, setFilter] = useFilter();
  // It is held, so that a warning which comes later does not move the reader.
  const [atFirst] = useState(firstStage);
  const filter = { ...linked, stage: [linked.stage, atFirst].find((id) => stages.includes(id ?? '')) ?? stages[0] };
  const [limit, setLimit] = useState(PAGE);
  const readable = chunks.filter(({ content }) => content !== undefined || isLive);
  const search = useSearch(readable, filter, limit);
  // An attempt that is linked to may lie beyond the list, or outside the filter.
  const openStep = filter.open ? Number.parseInt(filter.open, 10) : -1;
  const atOpenStep = useSearch(readable, { stage: filter.stage, step: openStep }, Number.POSITIVE_INFINITY);
  const shown = filter.open
    ? [...search.found, ...atOpenStep.found].find(({ id }) => id === filter.open)
    : search.found[0];
  const missing = chunks.filter((chunk) => mayHold(chunk, filter) && !readable.includes(chunk));
  const open = (id: string): void => setFilter({ ...filter, open: id });
  return (
    <section id="attempts">
      <h2>Attempts</h2>
      <p>What the model wrote in training. The address of this page links to what you see.</p>
      <Controls
        stages={stages}
        filter={filter}
        onChange={(change) => {
          setFilter({ ...filter, ...change, open: undefined });
          setLimit(PAGE);
        }}
      />
      <p role="status">
        {countOf(search)}
        {missing.length > 0 &&
          ' The log is too long for one file, so some of these steps are left out. `temperkit report RUN` serves them all.'}
      </p>
      <div class="browser">
        <nav aria-label="Attempts">
          {search.found.map((found) => (
            <Row
              key={found.id}
              found={found}
              filter={filter}
              isOpen={found.id === shown?.id}
              onOpen={() => open(found.id)}
            />
          ))}
          {search.state === 'more' && (
            <button type="button" onClick={() => setLimit(limit + 4 * PAGE)}>
              Show more
            </button>
          )}
        </nav>
        {shown && <GroupView shown={shown} onOpen={open} />}
      </div>
    </section>
  );
}
