export { type MockHub, type MockRepository, startMockHub } from './mock-hub.ts';
