/** The folder that a guide starts in: a project with temperkit installed, and tiny models under the names of real ones. */
import { cp, mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeTinyModel } from '../../../apps/cli/src/recipes/tiny-model.ts';
import { listPackages, ROOT, run } from '../../release/workspace.ts';

export const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const VISION_FIXTURE = join(ROOT, 'packages/engine/fixtures/idefics3');

async function editJson(file: string, changes: object): Promise<void> {
  await writeFile(file, JSON.stringify({ ...JSON.parse(await readFile(file, 'utf8')), ...changes }));
}

async function writeTextModel(folder: string): Promise<void> {
  await writeTinyModel(folder, { width: 32, layers: 1 });
  await editJson(join(folder, 'config.json'), { max_position_embeddings: 8192 });
}

const STAND_INS: Record<string, (folder: string) => Promise<void>> = {
  [MODEL]: writeTextModel,
  'HuggingFaceTB/SmolLM2-360M-Instruct': writeTextModel,
  'HuggingFaceTB/SmolLM2-135M': async (folder) => {
    await writeTextModel(folder);
    await editJson(join(folder, 'tokenizer_config.json'), { chat_template: undefined });
  },
  'HuggingFaceTB/SmolVLM-256M-Instruct': (folder) => cp(VISION_FIXTURE, folder, { recursive: true }),
};

/** In the layout of huggingface_hub's cache. */
async function cacheStandIns(cache: string): Promise<void> {
  const commit = '0'.repeat(40);
  for (const [name, write] of Object.entries(STAND_INS)) {
    const repository = join(cache, `models--${name.replace('/', '--')}`);
    await write(join(repository, 'snapshots', commit));
    await mkdir(join(repository, 'refs'));
    await writeFile(join(repository, 'refs/main'), commit);
  }
}

/** Makes `folder`, and every folder in it, a project that has the checkout's packages. */
export async function linkPackages(folder: string): Promise<void> {
  const links = [
    ...listPackages().map(({ name, folder }) => [name, folder]),
    ...['ai', 'openai', 'zod'].map((name) => [name, `examples/node_modules/${name}`]),
    ['@types', 'node_modules/@types'],
    ['.bin/temperkit', 'apps/cli/dist/main.js'],
    ['.bin/tsx', 'node_modules/tsx/dist/cli.mjs'],
  ];
  for (const [name = '', target = ''] of links) {
    const link = join(folder, 'node_modules', name);
    await mkdir(dirname(link), { recursive: true });
    await symlink(join(ROOT, target), link);
  }
  await writeFile(join(folder, 'package.json'), JSON.stringify({ type: 'module' }));
}

/** Writes the project into `scratch`, to be copied for each page. Commands in it need the `variables`. */
export async function writeProject(scratch: string): Promise<{ folder: string; variables: NodeJS.ProcessEnv }> {
  const folder = join(scratch, 'project');
  const variables = {
    PATH: `${join(scratch, 'node_modules/.bin')}:${process.env.PATH}`,
    HF_HUB_OFFLINE: '1',
    HF_HOME: join(scratch, 'huggingface'),
    HF_HUB_CACHE: join(scratch, 'huggingface/hub'),
    XDG_CACHE_HOME: join(scratch, 'cache'),
  };
  await cacheStandIns(variables.HF_HUB_CACHE);
  await cp(join(ROOT, 'examples/triage/issues.csv'), join(folder, 'issues.csv'));
  await cp(join(VISION_FIXTURE, 'wide.png'), join(folder, 'picture.png'));
  await run(['temperkit', 'init'], folder, variables);
  await run(['temperkit', 'run', 'recipe.yaml', '--out', 'runs/first'], folder, variables);
  return { folder, variables };
}
