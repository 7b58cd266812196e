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
