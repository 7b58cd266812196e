/** `npm run api -- [--check]`: writes the public types of each entry point to api/, or fails if they have changed. */
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { z } from 'zod';
import { listPackages, ROOT } from './workspace.ts';

const entrySchema = z.object({ import: z.object({ types: z.string() }) });
const isChecking = process.argv.includes('--check');
const [reportFolder, scratch] = [join(ROOT, 'api'), mkdtempSync(join(tmpdir(), 'temperkit-api-'))];
const quiet = { default: { logLevel: ExtractorLogLevel.None } };

const entries = listPackages().flatMap(({ name, folder, exports }) =>
  Object.entries(exports).flatMap(([path, targets]) => {
    const types = entrySchema.safeParse(targets).data?.import.types;
    const report = join(name.replace('@temperkit/', ''), path).replace('/', '-');
    // `internal` is shared between our own packages, and is no API.
    return types && path !== './internal'
      ? { report, folder: join(ROOT, folder), file: join(ROOT, folder, types) }
      : [];
  }),
);
const compilerOptions = {
  target: 'ES2023',
  module: 'NodeNext',
  strict: true,
  types: ['node'],
  typeRoots: [join(ROOT, 'node_modules/@types')],
};
const files = entries.map(({ file }) => file);

mkdirSync(reportFolder, { recursive: true });
let compilerState: CompilerState | undefined;
const changed = entries.filter(({ report, folder, file }) => {
  const config = ExtractorConfig.prepare({
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: file,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files } },
      apiReport: {
        enabled: true,
        reportFileName: report,
        reportFolder,
        reportTempFolder: scratch,
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: quiet, extractorMessageReporting: quiet, tsdocMessageReporting: quiet },
    },
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, 'package.json'),
  });
  compilerState ??= CompilerState.create(config);
  const messageCallback = (message: { handled: boolean }): void => {
    message.handled = true;
  };
  return Extractor.invoke(config, { compilerState, localBuild: !isChecking, messageCallback }).apiReportChanged;
});
rmSync(scratch, { recursive: true });

const names = changed.map(({ report }) => report).join(', ');
if (isChecking && names) {
  console.error(`The public types of ${names} have changed. Run "npm run api", and review and commit the difference.`);
  process.exitCode = 1;
} else {
  console.log(names ? `Wrote the reports of ${names}.` : `The ${entries.length} API reports are up to date.`);
}
