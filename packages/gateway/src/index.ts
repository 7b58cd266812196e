export { parseOrigin } from './cors.ts';
export { DEFAULT_LIMITS, type Gateway, type GatewayOptions, type RecordedAttempt, startGateway } from './gateway.ts';
export type { RecordingOptions } from './recording.ts';
export { execRelayed, RELAYED_ORIGIN } from './relay.ts';
