/** What the engine shares with this package to fetch models. It is no API: any release may change it. */
export { CachedRepository, COMMIT, cacheError } from './client/cache.ts';
export { type DownloadProgress, download } from './client/download.ts';
export { BASE_CARD, isLicenseFile, MODEL_CARD } from './client/license-files.ts';
export { type Connection, connect, request, textOf, withRetries } from './client/request.ts';
export { cacheDirectory, expandHome, hubHome, isOffline, type Variables } from './client/settings.ts';
