export { renderReport, writeReport } from './page.ts';
export { type ReadOptions, readAttempts, readReport } from './read.ts';
export type * from './report.ts';
export { createReportServer } from './server.ts';
