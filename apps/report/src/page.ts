import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { writeAtomic } from '@temperkit/core/node';
import type { Report } from './report.ts';

const asset = (name: string): Promise<string> => readFile(new URL(`../dist/browser/${name}`, import.meta.url), 'utf8');

/**
 * One HTML file that needs no network. A `live` one asks its server for `report.json` every few seconds.
 *
 * The run reaches the page only as JSON with no `<` in it, and the policy lets no script run but our own.
 */
export async function renderReport(report: Report, { live = false } = {}): Promise<string> {
  const [script, styles] = await Promise.all([asset('page.js'), asset('page.css')]);
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}${live ? "; connect-src 'self'" : ''}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>temperkit report</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
</head>
<body${live ? ' data-live' : ''}>
<noscript>This report draws itself with JavaScript. Its numbers are also in summary.json and metrics.jsonl.</noscript>
<script id="report" type="application/json">${JSON.stringify(report).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** Replaces the file whole or not at all. */
export async function writeReport(report: Report, file: string): Promise<void> {
  await writeAtomic(file, await renderReport(report), { shared: true });
}
