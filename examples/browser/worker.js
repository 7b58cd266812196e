/** Runs the model off the page's thread. It gets a conversation, and posts the reply a piece at a time. */
import { promptOf } from './prompt.js';
import { AutoModelForCausalLM, AutoTokenizer, env, Tensor, TextStreamer } from './vendor/transformers.min.js';

const MAX_NEW_TOKENS = 512;

// By default transformers.js takes models from the hub, and onnxruntime's WebAssembly from a CDN.
env.allowRemoteModels = false;
env.allowLocalModels = true;
env.localModelPath = './';
env.backends.onnx.wasm.wasmPaths = new URL('vendor/', import.meta.url).href;
// Its cache goes by address alone, so it would keep answering with an earlier export.
env.useBrowserCache = false;

async function start() {
  const tokenizer = await AutoTokenizer.from_pretrained('model');
  const model = await AutoModelForCausalLM.from_pretrained('model', { device: 'wasm' });

  async function reply(messages) {
    const ids = promptOf(tokenizer, messages);
    const room = Math.min(MAX_NEW_TOKENS, (model.config.max_position_embeddings ?? Infinity) - ids.length);
    if (room < 1) return 'The conversation is longer than the model can read. Start a new chat.';
    const output = await model.generate({
      input_ids: new Tensor('int64', BigInt64Array.from(ids, BigInt), [1, ids.length]),
      max_new_tokens: room,
      do_sample: false,
      streamer: new TextStreamer(tokenizer, {
        skip_prompt: true,
        callback_function: (text) => postMessage({ type: 'text', text }),
      }),
    });
    return output.dims[1] - ids.length < room ? 'Ready.' : `Stopped after ${room} tokens.`;
  }

  addEventListener('message', async ({ data }) => {
    postMessage({ type: 'done', status: await reply(data).catch((error) => `No reply: ${error.message ?? error}`) });
  });
  postMessage({ type: 'done', status: 'Ready.' });
}

start().catch(reportError);
