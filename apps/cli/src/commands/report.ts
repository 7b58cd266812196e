import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '@temperkit/core';
import { listen } from '@temperkit/gateway/http';
import { createReportServer, readAttempts, readReport, writeReport } from '@temperkit/report';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { untilInterrupted } from '../interrupts.ts';
import { port } from '../options.ts';
import { readOptionsOf } from '../run-report.ts';

interface Options {
  port: number;
  out?: string;
}

async function checkDestination(out: string): Promise<void> {
  const isFolder = (path: string) =>
    stat(path).then(
      (entry) => entry.isDirectory(),
      () => false,
    );
  if (!/\.html?$/i.test(out) || (await isFolder(out)))
    throw new InputError(`--out ${out}: name a file that ends in .html.`);
  if (!(await isFolder(dirname(out)))) throw new InputError(`--out ${out}: there is no folder ${dirname(out)}.`);
}

const HELP = `
Serves a run's report until Ctrl-C. While the run trains, the page follows it.

With --json it prints \`{ url }\`, or with --out \`{ file, status, warnings }\`.`;

export function reportCommand(program: Command): void {
  const command = program
    .command('report')
    .summary("serve a run's report, live while it trains")
    .description(unwrapped(HELP))
    .argument('<run>', 'a run folder')
    .argument('[other]', 'a second run folder, to compare its settings, scores and curves')
    .option('--port <n>', 'the port on 127.0.0.1, where 0 takes a free one', port, 8791)
    .addOption(new Option('--out <file>', 'write it to this HTML file instead, as it stands now').conflicts('port'));

  command.action((run: string, compareWith: string | undefined, { port, out }: Options) =>
    withContext(command, async ({ json, signal, progress, print }) => {
      if (out !== undefined) await checkDestination(out);
      const options = { ...readOptionsOf(run, progress), compareWith, withoutAttempts: out === undefined };
      const report = await readReport(run, options);
      if (out !== undefined) {
        await writeReport(report, out);
        const { status, warnings } = report;
        const lines = warnings.map(({ message }) => `warning: ${message}`);
        return print({ file: out, status, warnings }, () => [...lines, `Wrote ${out}.`]);
      }
      const server = createReportServer(
        () => readReport(run, options),
        (chunk) => readAttempts(run, chunk, options),
      );
      const url = await listen(server, '127.0.0.1', port);
      progress.say(`The report is at ${url}. Ctrl-C stops.`);
      if (json) print({ url }, () => []);
      await untilInterrupted(signal).finally(() => server.close().closeAllConnections());
    }),
  );
}
