/** What the command line shares with recipes. It is no API: any release may change it. */
export {
  type FoundChatModel,
  findChatModel,
  guardSource,
} from './chat-models/open.ts';
export { spansOf } from './data/conversations.ts';
export { declaredTools } from './data/tools.ts';
export { createJudge, type ProtocolSettings } from './judge/create.ts';
export { convertRows, promptOf, readPairs } from './judge/pairs.ts';
export { parseOverride, withValue } from './recipe/overrides.ts';
export { cardFactsOf } from './run/card.ts';
export { type ChatModelSettings, chatModelNamed, chatModelSchema } from './settings/chat-model.ts';
export { PROTOCOLS } from './settings/judge.ts';
export { valueAt } from './settings/problems.ts';
export { contentOf, importUserModule } from './settings/user-module.ts';
