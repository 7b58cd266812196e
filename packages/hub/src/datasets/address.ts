/** `hf://datasets/OWNER/NAME[@REVISION][/PATH]` as huggingface_hub and DuckDB read it, and `?config=…&split=…`. */
import { InputError } from '@temperkit/core';
import { REPOSITORY } from '../client/names.ts';

export interface DatasetAddress {
  /** `OWNER/NAME`. */
  name: string;
  /** A branch, a tag or a commit. */
  revision: string;
  /** A file, or a pattern of files. With it there is no config and no split. */
  path?: string;
  config?: string;
  split?: string;
}

/** The branch on which the hub keeps a data set as Parquet. DuckDB calls it `~parquet`. */
const PARQUET_BRANCH = 'refs/convert/parquet';

const FORM = 'hf://datasets/OWNER/NAME?config=CONFIG&split=SPLIT, or hf://datasets/OWNER/NAME@REVISION/PATH';
const ADDRESS = new RegExp(
  String.raw`^hf://datasets/(${REPOSITORY})(?:@(refs/convert/[\w.-]+|refs/pr/\d+|[^/?]+))?(?:/([^?]*))?(?:\?(.*))?$`,
  'i',
);
const REVISION = /^\w[\w.+-]*(?:\/\w[\w.+-]*)*$/;

/** Whether a data file's name is an address on the hub, and no path. It may still be a malformed one. */
export const isDatasetAddress = (file: string): boolean => /^hf:\/\//i.test(file);

export function parseDatasetAddress(text: string): DatasetAddress {
  const [, name, written = 'main', path, query] = ADDRESS.exec(text.trim()) ?? [];
  const revision = written === '~parquet' ? PARQUET_BRANCH : written.replace(/%2F/gi, '/');
  if (!name || !REVISION.test(revision)) throw new InputError(`${text} is not a data set's address. Write ${FORM}.`);
  const address: DatasetAddress = { name, revision, ...(path && { path }) };
  for (const [key, value] of new URLSearchParams(query)) {
    if ((key !== 'config' && key !== 'split') || value === '' || address[key] !== undefined) {
      throw new InputError(
        `${text}: "${key}=${value}" cannot be used. Write ?config=CONFIG&split=SPLIT, each at most once.`,
      );
    }
    if (path) throw new InputError(`${text} names both files and a ${key}. Remove /${path}, or all from the "?" on.`);
    address[key] = value;
  }
  return address;
}

export function formatDatasetAddress({ name, revision, path, config, split }: DatasetAddress): string {
  const at = revision === 'main' ? '' : `@${revision.replaceAll('/', '%2F')}`;
  const query = String(new URLSearchParams({ ...(config && { config }), ...(split && { split }) }));
  return `hf://datasets/${name}${at}${path ? `/${path}` : ''}${query && `?${query}`}`;
}

/** Names `split` in an address that names neither a split nor files. A path is returned as it is. */
export function withDefaultSplit(file: string, split: string): string {
  if (!isDatasetAddress(file)) return file;
  const address = parseDatasetAddress(file);
  return formatDatasetAddress(address.path ? address : { split, ...address });
}
