/** A call without the server, for `@temperkit/ai-sdk-provider`. It may change in any release. */
export { conversationOf, effortSchema, toolSpec, withChoice } from './apis/api.ts';
export { contentOf, readImages, unreadImage } from './images.ts';
export type { ServedModel, TurnRequest } from './request.ts';
export { takeSingleTurn } from './single-turn.ts';
export type { Turn, TurnContext } from './turn.ts';
