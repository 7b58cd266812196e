import type { ClusterOptions } from '@temperkit/cluster';
import { type Command, Option } from 'commander';
import type { Progress } from './terminal/progress.ts';

export interface ClusterFlags {
  cluster?: string;
  clusterName?: string;
}

/** They are no part of a recipe, since the address may hold a password and a run folder keeps its recipe. */
export function withClusterOptions(command: Command, { isRequired = false } = {}): Command {
  const address = new Option('--cluster <url>', 'the Valkey or Redis server that joins a run and its workers');
  return command
    .addOption(address.env('TEMPERKIT_CLUSTER').makeOptionMandatory(isRequired))
    .option('--cluster-name <name>', 'keeps projects on one server apart (default: temperkit)');
}

export const clusterOf = ({ cluster = '', clusterName }: ClusterFlags, progress: Progress): ClusterOptions => ({
  url: cluster,
  name: clusterName,
  onWarning: (message) => progress.say(`warning: ${message}`),
});
