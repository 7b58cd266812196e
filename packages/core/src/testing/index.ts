export {
  CHAT_FAULTS,
  type ChatAct,
  type ChatBody,
  type ChatServer,
  fails,
  replies,
  SILENCES,
  serveChat,
} from './chat-server.ts';
export { misfit } from './chi-square.ts';
export {
  type ChatScript,
  type ScriptedChatModel,
  type ScriptedReply,
  scriptedChatModel,
} from './scripted-chat-model.ts';
export {
  type SampleScript,
  type ScriptedSampler,
  type ScriptedSamplerOptions,
  scriptedSampler,
} from './scripted-sampler.ts';
