import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '@temperkit/core';
import { listen } from '@temperkit/gateway/http';
import { createReportServer, writeReport } from '@temperkit/report';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { untilInterrupted } from '../interrupts.ts';
import { port } from '../options.ts';
import { reportReader, warningLines } from '../run-report.ts';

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

export function reportCommand(program: Command): void {
  const command = program
    .command('report')
    .description("serve a run's report, live while it trains")
    .argument('<run>', 'a run folder')
    .option('--port <n>', 'on 127.0.0.1; 0 takes any that is free', port, 8791)
    .addOption(new Option('--out <file>', 'write it to this HTML file instead, as it stands now').conflicts('port'));

  command.action((run: string, { port, out }: Options) =>
    withContext(command, async ({ json, signal, progress, print }) => {
      if (out !== undefined) await checkDestination(out);
      const read = reportReader(run, progress);
      const report = await read();
      if (out !== undefined) {
        await writeReport(report, out);
        return print({ file: out, warnings: report.warnings }, () => [...warningLines(report), `Wrote ${out}.`]);
      }
      const server = createReportServer(read);
      const url = await listen(server, '127.0.0.1', port);
      progress.say(`The report is at ${url}. Ctrl-C stops.`);
      if (json) print({ url }, () => []);
      await untilInterrupted(signal).finally(() => server.close().closeAllConnections());
    }),
  );
}
