export { play } from './play.ts';
export { type AgentScript, type Call, call, type Move, scriptedAgent, think } from './scripted-agent.ts';
export { writingAgent } from './writing-agent.ts';
