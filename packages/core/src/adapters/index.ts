export { type AiSdkModel, type AiSdkOptions, fromAiSdk } from './ai-sdk.ts';
export { fromOpenAI, type OpenAIClient, type OpenAIOptions } from './openai.ts';
