/** `node serve.js EXPORT [PORT]` serves the page, its libraries and a model, to this machine alone. */
import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const TYPES = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
};
const HEADERS = {
  // The browser itself refuses whatever is not from here.
  'content-security-policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:",
  // WebAssembly gets threads only in a page that is isolated like this.
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
  'cache-control': 'no-store',
};

function refuse(problem) {
  console.error(problem);
  process.exit(2);
}

const [model, port = '8000'] = process.argv.slice(2);
if (!model || !/^\d+$/.test(port) || Number(port) > 65_535) refuse('Usage: node serve.js EXPORT [PORT]');
if (!existsSync(join(model, 'onnx'))) {
  refuse(`${model} has no folder "onnx". Write one with: temperkit export RUN --format onnx --out DIR`);
}
if (!existsSync(join(HERE, 'node_modules/onnxruntime-web'))) refuse(`Run "npm install" in ${HERE} first.`);

const under = (prefix, folder, names) => names.map((name) => [prefix + name, join(folder, name)]);
/** Nothing else is served, and no part of a request becomes a path. */
const files = new Map([
  ['/', join(HERE, 'index.html')],
  ...under('/', HERE, ['page.css', 'page.js', 'prompt.js', 'worker.js']),
  ...under('/vendor/', join(HERE, 'node_modules/@huggingface/transformers/dist'), ['transformers.min.js']),
  ...under('/vendor/', join(HERE, 'node_modules/onnxruntime-web/dist'), [
    'ort-wasm-simd-threaded.asyncify.mjs',
    'ort-wasm-simd-threaded.asyncify.wasm',
  ]),
  ...under('/model/', model, ['config.json', 'generation_config.json', 'tokenizer.json', 'tokenizer_config.json']),
  ...under('/model/onnx/', join(model, 'onnx'), readdirSync(join(model, 'onnx'))),
]);

const server = createServer(async ({ url, headers }, response) => {
  // Another site could point its own name at this address, and read the model.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host)) return response.writeHead(403).end();
  const file = files.get(url.split('?')[0]);
  const found = file && (await stat(file).catch(() => undefined));
  if (!found) return response.writeHead(404).end();
  const type = TYPES[extname(file)] ?? 'application/octet-stream';
  response.writeHead(200, { ...HEADERS, 'content-type': type, 'content-length': found.size });
  await pipeline(createReadStream(file), response).catch(() => response.destroy());
});
server.on('error', ({ message }) => refuse(`${message}. Name another port after the folder.`));
server.listen(Number(port), '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
