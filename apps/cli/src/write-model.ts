/** Writes a checkpoint in each of the formats that other programs read. */
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { portableChat, saveChatFormat } from '@temperkit/chat';
import { type ExportOptions, InputError, type Runtime } from '@temperkit/core';
import { chatOptionsOf, type NamedCheckpoint } from '@temperkit/pipeline';

/** Writes some weights as a Hugging Face folder, with their draft head and the chat format that they were trained under. */
export async function writeModel(
  runtime: Runtime,
  { base, checkpoint, quantize, draft, efforts, ...chat }: NamedCheckpoint,
  settings: Omit<ExportOptions, 'base' | 'checkpoint'>,
): Promise<void> {
  if (!runtime.export) throw new InputError(`The runtime ${runtime.name} cannot export.`);
  const { directory } = await runtime.describe(base);
  await runtime.export({ base, checkpoint, quantize, draft, ...settings });
  await saveChatFormat(directory, settings.directory, { ...chatOptionsOf(chat), efforts }).catch(
    async (error: unknown) => {
      // With the base's template, the folder would load and be prompted wrongly. It was new or empty.
      await rm(settings.directory, { recursive: true });
      throw error;
    },
  );
}

type Target = Pick<ExportOptions, 'directory' | 'qat'>;

/** By way of a Hugging Face folder beside it, which has the adapters merged and the chat format in its files. */
async function convert(
  runtime: Runtime,
  found: NamedCheckpoint,
  { directory, qat }: Target,
  write: (model: string) => Promise<void>,
): Promise<void> {
  await mkdir(dirname(directory), { recursive: true });
  const scratch = await mkdtemp(join(dirname(directory), '.export-'));
  const model = join(scratch, 'model');
  try {
    await writeModel(runtime, { ...found, draft: undefined }, { directory: model, qat });
    await write(model);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export async function writeForLlamaCpp(
  runtime: Runtime,
  found: NamedCheckpoint,
  { directory, qat, dtype }: Target & { dtype?: 'f16' | 'q8_0' },
): Promise<void> {
  const { writeGguf } = await import('@temperkit/engine');
  await convert(runtime, found, { directory, qat }, async (model) => {
    const { modelfile, ...chat } = await portableChat(model);
    writeGguf({ model, directory, dtype, ...chat, beside: { Modelfile: `FROM ./model.gguf\n${modelfile}` } });
  });
}

export async function writeForTransformersJs(
  runtime: Runtime,
  found: NamedCheckpoint,
  { directory, qat, dtype }: Target & { dtype?: 'fp32' | 'q8' },
): Promise<void> {
  const { checkOnnx, writeOnnx } = await import('@temperkit/engine');
  checkOnnx((await runtime.describe(found.base)).directory);
  await convert(runtime, found, { directory, qat }, async (model) => {
    // A base model that cannot chat has no template.
    const chat = existsSync(join(model, 'chat_template.jinja')) ? await portableChat(model) : undefined;
    writeOnnx({ model, directory, dtype, chatTemplate: chat?.chatTemplate, stopTokens: chat?.stopTokens });
  });
}
