/** docs/reference/commands.md, from what `--help` prints. */
import { EXIT_CODES, VARIABLES } from '../../../apps/cli/src/help.ts';
import type { createProgram } from '../../../apps/cli/src/program.ts';
import { code, pageOf, prose, tableOf } from './markdown.ts';

export type Command = ReturnType<typeof createProgram>;
type Parameter = Command['options'][number] | Command['registeredArguments'][number];

const STATED_DEFAULT = /^default: (.*)$| \(default: ([^()]*)\)$/;

export const withSubcommands = (command: Command): Command[] => [command, ...command.commands.flatMap(withSubcommands)];

const nameOf = (command: Command): string => `${command.parent ? `${nameOf(command.parent)} ` : ''}${command.name()}`;
const capitalized = (text: string): string =>
  text.replace(/^[a-z]+(?= |$|[,;:])/, (word) => word.replace(/./, (letter) => letter.toUpperCase()));

function rowOf(parameter: Parameter): string[] {
  const { description, defaultValue, argChoices } = parameter;
  const isOption = 'flags' in parameter;
  const stated = STATED_DEFAULT.exec(description)?.slice(1).join('');
  const required = (isOption ? parameter.mandatory : parameter.required) ? 'required' : '';
  const meaning = [
    capitalized(prose(description.replace(STATED_DEFAULT, ''))),
    argChoices && `Takes ${argChoices.map(code).join(', ')}`,
    isOption && parameter.envVar && `Also read from ${code(parameter.envVar)}`,
  ];
  return [
    code(isOption ? parameter.flags : parameter.name()),
    defaultValue === undefined ? prose(stated ?? required) : code(defaultValue),
    meaning.filter(Boolean).join('. '),
  ];
}

const parametersOf = ({ registeredArguments, options }: Command): string =>
  tableOf(['Argument or option', 'Default', 'Meaning'], [...registeredArguments, ...options].map(rowOf));

const sectionOf = (command: Command): string[] => [
  `## ${nameOf(command)}`,
  `\`\`\`text\n${nameOf(command)} ${command.usage()}\n\`\`\``,
  prose(command.description()),
  parametersOf(command),
];

export function commandsPage(program: Command): string {
  const leaves = withSubcommands(program).filter(({ commands }) => commands.length === 0);
  const index = leaves.map((command) => [
    `[${code(nameOf(command))}](#${nameOf(command).replaceAll(' ', '-')})`,
    capitalized(prose(command.summary())),
  ]);
  const variables = VARIABLES.map(([names, meaning]) => [names.split(', ').map(code).join(', '), prose(meaning)]);
  return pageOf('Commands', 'the help texts in `apps/cli`', [
    prose(program.description()),
    tableOf(['Command', 'What it does'], index),
    parametersOf(program),
    ...leaves.flatMap(sectionOf),
    '## Exit codes',
    tableOf(['Code', 'Meaning'], EXIT_CODES),
    '## Environment variables',
    tableOf(['Variable', 'Meaning'], variables),
  ]);
}
