export type { TemperkitLanguageModelOptions } from './call.ts';
export type { TemperkitModelSettings } from './models.ts';
export { createTemperkit, type TemperkitProvider, temperkit } from './provider.ts';
