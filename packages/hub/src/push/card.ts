import { digest } from '@temperkit/core/node';
import type { Format } from './files.ts';

/** What a run knows of its model. None of it may be a path. */
export interface CardFacts {
  readsImages?: boolean;
  /** The base model's name on the hub. */
  base?: string;
  /** The hub's id of a license, such as `apache-2.0`. By default the base's. */
  license?: string;
  /** The data sets on the hub that it was trained on. */
  datasets?: readonly string[];
  /** How it was trained, in a sentence. */
  training?: string;
  /** A table under its header row, and what a reader must know of it. */
  scores?: { note: string; rows: readonly (readonly string[])[] };
}

export interface Card extends Omit<CardFacts, 'license'> {
  repo: string;
  formats: readonly Format[];
  paths: readonly string[];
  /** The front matter's `license`, and whatever goes with it. */
  metadata: Readonly<Record<string, unknown>>;
  /** The files that hold the base's terms. */
  terms: readonly string[];
}

const LIBRARIES = { safetensors: 'transformers', peft: 'peft', gguf: 'gguf', onnx: 'transformers.js' };

const fenced = (language: string, ...lines: string[]): string => [`\`\`\`${language}`, ...lines, '```'].join('\n');

const taskOf = ({ readsImages }: Card): string => (readsImages ? 'image-text-to-text' : 'text-generation');

function usageOf(format: Format, card: Card): string[] {
  const { repo, paths } = card;
  if (format === 'gguf') {
    const file = paths.find((path) => path.endsWith('.gguf'));
    const ollama = paths.includes('Modelfile') ? ['# or', 'ollama create model -f model/Modelfile'] : [];
    return [fenced('sh', `hf download ${repo} --local-dir model`, `llama-server --jinja -m model/${file}`, ...ollama)];
  }
  if (format === 'onnx') {
    const suffixes = paths.flatMap((path) => /^onnx\/model_?(\w*)\.onnx$/.exec(path)?.[1] ?? []);
    const [suffix = ''] = suffixes;
    const dtype = { '': 'fp32', quantized: 'q8' }[suffix] ?? suffix;
    return [
      fenced(
        'js',
        "import { pipeline } from '@huggingface/transformers';",
        '',
        `const generate = await pipeline('text-generation', '${repo}', { dtype: '${dtype}' });`,
        "console.log(await generate([{ role: 'user', content: 'Hello' }]));",
      ),
    ];
  }
  const python =
    format === 'peft' && !card.readsImages
      ? ['from peft import AutoPeftModelForCausalLM', '', `model = AutoPeftModelForCausalLM.from_pretrained("${repo}")`]
      : [
          'from transformers import pipeline',
          '',
          `generate = pipeline("${taskOf(card)}", model="${repo}")`,
          card.readsImages
            ? 'print(generate(text=[{"role": "user", "content": [{"type": "image", "path": "picture.png"}, {"type": "text", "text": "What is this?"}]}]))'
            : 'print(generate([{"role": "user", "content": "Hello"}]))',
        ];
  return [...(format === 'peft' ? [] : [fenced('sh', `temperkit chat --model ${repo}`)]), fenced('python', ...python)];
}

/** Text that stays text in Markdown. */
const plain = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*|<>&]|\](?=[(:[])/g, '\\$&');

function tableOf([header = [], ...rows]: readonly (readonly string[])[]): string {
  return [header, header.map(() => '---'), ...rows].map((row) => `| ${row.map(plain).join(' | ')} |`).join('\n');
}

const signatureOf = (text: string): string =>
  `\n<!-- temperkit push replaces this card until it is edited (${digest([text])}). -->\n`;

/** Whether `renderCard` wrote this, and nobody has changed it since. */
export function isUnedited(card: string): boolean {
  const text = card.slice(0, card.lastIndexOf('\n<!-- temperkit push'));
  return card === text + signatureOf(text);
}

export async function renderCard(card: Card): Promise<string> {
  const { repo, formats, base, datasets = [], training, scores, metadata, terms } = card;
  const [format = 'safetensors'] = formats;
  const { stringify } = await import('yaml');
  const frontMatter = stringify({
    ...(base && { base_model: base }),
    ...(base && (format === 'peft' || training) && { base_model_relation: format === 'peft' ? 'adapter' : 'finetune' }),
    library_name: LIBRARIES[format],
    pipeline_tag: taskOf(card),
    tags: ['temperkit'],
    ...(datasets.length > 0 && { datasets }),
    ...metadata,
  });
  const license = metadata.license_name ?? metadata.license;
  const licenseLines = [
    ...(license ? [`It is licensed under ${plain(String(license))}.`] : []),
    ...(terms.length > 0
      ? [`The base model's terms are in ${terms.map((file) => `[${file}](${file})`).join(', ')}.`]
      : []),
  ];
  const origin = base ? ` made from \`${base}\`` : '';
  const paragraphs = [
    `---\n${frontMatter}---`,
    `# ${repo.split('/')[1]}`,
    `${format === 'peft' ? 'A LoRA adapter' : 'A language model'}${origin}.${training ? ` ${plain(training)}` : ''}`,
    '## Use',
    ...formats.flatMap((each) => usageOf(each, card)),
    ...(scores ? ['## Scores', plain(scores.note), tableOf(scores.rows)] : []),
    '## License',
    licenseLines.join(' ') || "None is stated here. The base model's terms apply.",
  ];
  const text = `${paragraphs.join('\n\n')}\n`;
  return text + signatureOf(text);
}
