export { EFFORT_SENTENCES } from './effort.ts';
export { encodeConversation, encodePrompt, type TrainingSpan } from './encode.ts';
export type { ChatFormat, EncodeOptions, ParsedReply, Prompt, Tokenizer } from './format.ts';
export { type ChatFormatOptions, loadChatFormat } from './load.ts';
export { createRecorder, type Recorder, type RecorderOptions } from './recorder.ts';
export type { RecorderState } from './recorder-state.ts';
export { saveChatFormat } from './save.ts';
export { createStreamDecoder, type StreamDecoder } from './stream.ts';
export { writeTinyTokenizer } from './tiny-tokenizer.ts';
