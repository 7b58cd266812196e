import { Command, Help } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { chatCommand } from './commands/chat.ts';
import { dataCommand } from './commands/data.ts';
import { doctorCommand } from './commands/doctor.ts';
import { evalCommand } from './commands/eval.ts';
import { exportCommand } from './commands/export.ts';
import { initCommand } from './commands/init.ts';
import { judgeCommand } from './commands/judge.ts';
import { pushCommand } from './commands/push.ts';
import { quantizeCommand } from './commands/quantize.ts';
import { reportCommand } from './commands/report.ts';
import { runCommand } from './commands/run.ts';
import { scoreCommand } from './commands/score.ts';
import { serveCommand } from './commands/serve.ts';
import { tasksCommand } from './commands/tasks.ts';
import { trainCommand } from './commands/train.ts';
import { workerCommand } from './commands/worker.ts';
import { EXIT_CODES, OVERVIEW, unwrapped, VARIABLES } from './help.ts';

const COMMANDS = [
  trainCommand,
  runCommand,
  initCommand,
  reportCommand,
  evalCommand,
  chatCommand,
  serveCommand,
  workerCommand,
  scoreCommand,
  exportCommand,
  pushCommand,
  quantizeCommand,
  judgeCommand,
  dataCommand,
  tasksCommand,
  doctorCommand,
];

function listOf(title: string, rows: typeof VARIABLES): string {
  const help = new Help();
  help.prepareContext({ helpWidth: process.stdout.columns });
  const width = Math.max(...rows.map(([name]) => name.length));
  return ['', title, ...rows.map(([name, meaning]) => help.formatItem(name, width, meaning, help))].join('\n');
}

export function createProgram(): Command {
  const program = new Command('temperkit')
    .description(`${manifest.description}.\n\n${unwrapped(OVERVIEW)}`)
    .version(manifest.version)
    .option('--json', 'print exactly one JSON value on standard output')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help for usage.')
    .addHelpText('after', () => listOf('Exit codes:', EXIT_CODES))
    .addHelpText('after', () => listOf('Environment variables:', VARIABLES))
    .exitOverride();
  for (const add of COMMANDS) add(program);
  return program;
}
