import { at, commonPrefixLength, InputError } from '@temperkit/core';
import type { CausalModel, Draft, Drafter, ModelIdentity, Sequence } from './contracts.ts';
import { sampleFrom, samplingDistribution } from './distribution.ts';
import { type DraftVocabulary, expandRow } from './vocabulary.ts';

export interface ModelDrafterOptions {
  /** For a model that reads the target's ids, but gives logits for these alone. */
  vocabulary?: DraftVocabulary;
  /** The target that it was trained for, if it suits no other. */
  madeFor?: Pick<ModelIdentity, 'name' | 'fingerprint'>;
}

function openDraft(model: CausalModel, vocabulary?: DraftVocabulary): Draft {
  let sequence: Sequence | undefined;
  let held: number[] = [];
  return {
    async propose({ tokens, count, random, ...settings }) {
      const length = Math.min(count, (model.contextLength ?? Number.POSITIVE_INFINITY) - tokens.length + 1);
      if (length <= 0) return { tokens: [] };
      if (!sequence) {
        sequence = await model.open([...tokens]);
        held = tokens.slice(0, sequence.length);
      }
      const kept = Math.min(commonPrefixLength(held, tokens), tokens.length - 1);
      if (kept < sequence.length) await sequence.truncate(kept);
      held.length = kept;

      const drafted: number[] = [];
      const rows: Float64Array[] = [];
      for (let feed = tokens.slice(kept); drafted.length < length; feed = drafted.slice(-1)) {
        const own = samplingDistribution(at(await sequence.extend(feed, 1), 0), settings);
        for (const token of feed) held.push(token);
        const row = vocabulary ? expandRow(own, vocabulary) : own;
        rows.push(row);
        drafted.push(sampleFrom(row, random()));
      }
      return settings.temperature === 0 ? { tokens: drafted } : { tokens: drafted, rows };
    },
    close: () => sequence?.close?.(),
  };
}

/** Drafts by sampling a smaller model with the target's tokenizer, under the request's temperature and top-p. */
export function modelDrafter(model: CausalModel, { vocabulary, madeFor }: ModelDrafterOptions = {}): Drafter {
  if (vocabulary && vocabulary.ids.length !== model.vocabularySize) {
    throw new InputError(
      `The draft "${model.name}" gives ${model.vocabularySize} logits, but its vocabulary lists ` +
        `${vocabulary.ids.length} ids. Use the vocabulary that it was trained with.`,
    );
  }
  const vocabularySize = vocabulary?.targetSize ?? model.vocabularySize;
  return {
    name: model.name,
    madeFor: { name: madeFor?.name, fingerprint: madeFor?.fingerprint, vocabularySize },
    open: () => openDraft(model, vocabulary),
  };
}
