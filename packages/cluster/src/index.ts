export type { ClusterOptions } from './connection.ts';
export { type Cluster, connectCluster } from './dispatcher.ts';
export { serveJobs, type WorkerOptions } from './worker.ts';
