export { type ChatModelOptions, createChatModel } from './chat-model.ts';
export { startOfTag } from './conventions/convention.ts';
export { EFFORT_SENTENCES } from './effort.ts';
export { encodeConversation, encodePrompt, type TrainingSpan } from './encode.ts';
export type {
  ChatFormat,
  EncodeOptions,
  ParsedReply,
  Prompt,
  ResponseFormat,
  Tokenizer,
  ToolChoice,
  TurnOptions,
} from './format.ts';
export type { ToolDeclaration } from './hermes/declaration.ts';
export { type ChatFormatOptions, loadChatFormat } from './load.ts';
export { loadXtmlFormat } from './load-xtml.ts';
export { readEfforts } from './model-files.ts';
export { type PortableChat, portableChat } from './portable/templates.ts';
export type { ToolCalls } from './preamble.ts';
export { createRecorder, type Recorder, type RecorderOptions } from './recorder.ts';
export type { RecorderState } from './recorder-state.ts';
export { createReplyReader, type ReplyDelta, type ReplyReader } from './reply-reader.ts';
export { type SaveOptions, saveChatFormat } from './save.ts';
export { createStreamDecoder, type StreamDecoder } from './stream.ts';
export { writeTinyTokenizer } from './tiny-tokenizer.ts';
export { XTML_MARKERS, type XtmlMarkerIds, type XtmlSegment } from './xtml/elements.ts';
export { isXtml, type XtmlFormat } from './xtml/format.ts';
export { createXtmlParser, type XtmlParser, type XtmlParserOptions } from './xtml/parser.ts';
export type { XtmlEvent } from './xtml/reader.ts';
export { renderXtml } from './xtml/render.ts';
export type { XtmlMessage, XtmlRequest } from './xtml/request.ts';
export { addXtmlMarkers, type XtmlVocabulary } from './xtml-vocabulary.ts';
