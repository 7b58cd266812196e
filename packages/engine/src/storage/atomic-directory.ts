import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, InputError, TemperkitError } from '@temperkit/core';

function flush(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Makes a folder whole or not at all: `write` fills a hidden sibling, which is flushed and then renamed.
 * The sibling that a killed writer left behind is replaced.
 */
export function writeDirectory(directory: string, write: (staging: string) => void): void {
  const target = existsSync(directory) ? realpathSync(directory) : resolve(directory);
  if (existsSync(target) && !(statSync(target).isDirectory() && readdirSync(target).length === 0)) {
    throw new InputError(`${directory} already exists and is not an empty folder. Choose another, or remove it.`);
  }
  if (existsSync(target) && statSync(target).dev !== statSync(dirname(target)).dev) {
    throw new InputError(`${directory} is a mount point, which cannot be replaced whole. Name a new folder inside it.`);
  }
  const staging = join(dirname(target), `.${basename(target)}.partial`);
  try {
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging, { recursive: true });
    write(staging);
    for (const name of readdirSync(staging, { recursive: true, encoding: 'utf8' })) flush(join(staging, name));
    flush(staging);
    renameSync(staging, target);
    flush(dirname(target));
  } catch (cause) {
    if (existsSync(staging)) rmSync(staging, { recursive: true });
    const code = codeOf(cause);
    if (code !== 'ENOSPC' && code !== 'EDQUOT') throw cause;
    throw Object.assign(new TemperkitError(`${directory} was not written: the disk is full.`, { cause }), { code });
  }
}
