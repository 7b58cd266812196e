/** Python's `datasets` and `huggingface_hub`, against what we read and upload. Only the mock hub is called. */
import { execFile } from 'node:child_process';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { streamRecords } from '@temperkit/data';
import { pushModel } from '@temperkit/hub';
import { startMockHub } from '@temperkit/hub/testing';
import { afterAll, expect, test } from 'vitest';
import { writeTinyModel } from '../../apps/cli/src/recipes/tiny-model.ts';
import { pythonWith } from '../peers.ts';

const hub = await startMockHub();
afterAll(hub.close);
Object.assign(process.env, hub.env, { HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_DISABLE_UPDATE_CHECK: '1' });
const root = join(hub.env.HF_HOME, 'sets');

async function python(program, argument, env = {}) {
  const options = { env: { ...process.env, ...env } };
  return JSON.parse((await promisify(execFile)(pythonWith(['datasets']), ['-c', program, argument], options)).stdout);
}

async function filesIn(folder) {
  const entries = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(
    await Promise.all(paths.map(async (path) => [relative(folder, path), await readFile(path)])),
  );
}

/** Each layout's files, and its card's `configs`. */
const LAYOUTS = {
  bare: ['b.jsonl a.jsonl deep/c.jsonl .hidden.jsonl __MACOSX/a.jsonl'],
  names: ['my_train.csv training2.csv dev.csv valid-1.csv contest.csv sub/eval.csv'],
  folders: ['train/a.jsonl train/test.jsonl data/val_1/b.jsonl x-testing/c.jsonl other.jsonl'],
  shards: [
    'data/train-00001-of-00002.jsonl data/train-00000-of-00002.jsonl data/test_sft-00000-of-00001-ab.jsonl test.jsonl',
  ],
  formats: ['train-0.jsonl train-1.jsonl train.csv test.jsonl'],
  listed: [
    'a/z.csv a/y.csv a/t1.csv a/t2.csv a/tx.csv b/train.csv b/test.csv c.csv d/1/e.csv d/f.csv',
    [
      {
        config_name: 'a',
        data_files: [
          { split: 'train', path: ['a/z.csv', './a/y.csv'] },
          { split: 'hard', path: 'a/t[0-9].csv' },
        ],
      },
      { config_name: 'b', data_dir: 'b' },
      { config_name: 'c', data_files: 'c.csv' },
      { config_name: 'd', data_dir: 'd', data_files: ['**/*.csv'] },
    ],
  ],
};

/** It adds a set as `push_to_hub` lays it out, and prints every split of every set with its labels by name. */
const LOAD = `
import json, os, sys
from datasets import ClassLabel, Dataset, DatasetInfo, Features, List, Value, get_dataset_config_names, load_dataset
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCard, DatasetCardData
root = sys.argv[1]
features = Features(text=Value("string"), label=ClassLabel(names=["no", "yes", "1"]), tags=List(ClassLabel(names=["a", "b"])))
whole = Dataset.from_dict({"text": list("pqrs"), "label": [2, 1, 0, 1], "tags": [[1], [0, 1], [], [0]]}, features)
for name in ["labels", "card"]: os.makedirs(f"{root}/{name}/data")
for i in range(2): whole.shard(2, i).to_parquet(f"{root}/labels/data/train-0000{i}-of-00002.parquet")
whole.to_json(f"{root}/card/data/train.jsonl")
data = DatasetCardData()
DatasetInfosDict(default=DatasetInfo(features=features)).to_dataset_card_data(data)
DatasetCard(f"---\\n{data}\\n---\\n").save(f"{root}/card/README.md")
def named(feature, value):
    if isinstance(feature, List): return [named(feature.feature, each) for each in value]
    return feature.int2str(value) if isinstance(feature, ClassLabel) else value
print(json.dumps([
    [name, config, split, [{key: named(rows.features[key], value) for key, value in row.items()} for row in rows]]
    for name in sorted(os.listdir(root)) for config in get_dataset_config_names(f"{root}/{name}")
    for split, rows in load_dataset(f"{root}/{name}", config).items()]))`;

test('each split has the rows that load_dataset gives', async () => {
  for (const [name, [paths, configs]] of Object.entries(LAYOUTS)) {
    for (const path of paths.split(' ')) {
      await mkdir(dirname(join(root, name, path)), { recursive: true });
      await writeFile(join(root, name, path), path.endsWith('csv') ? `text,id\n${path},x\n` : `{"text":"${path}"}\n`);
    }
    if (configs) await writeFile(join(root, name, 'README.md'), `---\nconfigs: ${JSON.stringify(configs)}\n---\n`);
  }
  const splits = await python(LOAD, root, { HF_HUB_OFFLINE: '1' });
  for (const name of await readdir(root)) hub.publish(`datasets/acme/${name}`, await filesIn(join(root, name)));
  expect(splits).toHaveLength(19);
  for (const [name, config, split, rows] of splits) {
    const [address, ours] = [`hf://datasets/acme/${name}?config=${config}&split=${split}`, []];
    for await (const { fields } of streamRecords(address)) ours.push(fields);
    expect.soft(ours, address).toEqual(rows);
  }
});

const DOWNLOAD = `
import json, sys
from huggingface_hub import ModelCard, hf_hub_download
files = {name: hf_hub_download("acme/tuned", name) for name in ["README.md", "model.safetensors"]}
cached = hf_hub_download("acme/sums", "train.csv", repo_type="dataset", local_files_only=True)
print(json.dumps({"weights": files["model.safetensors"], "card": ModelCard.load(files["README.md"]).data.to_dict(), "cached": cached}))`;

test('huggingface_hub downloads a pushed model, reads its card, and finds a data set that we cached', async () => {
  const directory = join(hub.env.HF_HOME, 'model');
  await writeTinyModel(directory, { width: 32, layers: 1 });
  await pushModel({
    directory,
    repo: 'acme/tuned',
    card: { base: 'org/base', license: 'mit', datasets: ['acme/sums'] },
  });
  hub.publish('datasets/acme/sums', { 'train.csv': 'question,answer\nQ,1\n' });
  for await (const record of streamRecords('hf://datasets/acme/sums')) expect(record.line).toBe(2);

  const { weights, card, cached } = await python(DOWNLOAD, '');
  expect((await readFile(weights)).equals(await readFile(join(directory, 'model.safetensors')))).toBe(true);
  expect(card).toMatchObject({ base_model: 'org/base', license: 'mit', datasets: ['acme/sums'] });
  expect(await readFile(cached, 'utf8')).toBe('question,answer\nQ,1\n');
});
