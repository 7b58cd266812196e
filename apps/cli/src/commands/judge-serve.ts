import { InputError } from '@temperkit/core';
import { secretIn } from '@temperkit/core/node';
import { isLoopback, listen } from '@temperkit/gateway/http';
import type { Command } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { untilInterrupted } from '../interrupts.ts';
import { usageLines } from '../judge/batch.ts';
import { createJudgeServer } from '../judge/server.ts';
import { type JudgeOptions, openJudge, withJudgeOptions } from '../judge/setup.ts';
import { count, port } from '../options.ts';

interface Options extends JudgeOptions {
  host: string;
  port: number;
  tokenEnv?: string;
  maxBody: number;
  maxCandidates: number;
  maxGroups: number;
}

const HELP = `
Grades groups of candidates for another trainer, at \`POST /grade\`, until Ctrl-C.

With --json it prints \`{ url }\`.`;

export function serveJudgeCommand(judge: Command): void {
  const command = withJudgeOptions(
    judge
      .command('serve')
      .summary('grade groups over HTTP, for another trainer')
      .description(unwrapped(HELP))
      .option('--host <address>', 'the address to listen on; any but loopback needs --token-env', '127.0.0.1')
      .option('--port <n>', 'the port to listen on, where 0 takes a free one', port, 8790)
      .option('--token-env <name>', 'the environment variable that holds the token which clients must send')
      .option('--max-body <bytes>', 'the largest request', count, 4 * 2 ** 20)
      .option('--max-candidates <n>', 'the most candidates in a group', count, 64)
      .option('--max-groups <n>', 'the most groups that are graded at once', count, 64),
  );

  command.action((options: Options) =>
    withContext(command, async (context) => {
      const { host, port, tokenEnv, maxBody: maxBodyBytes, maxCandidates, maxGroups } = options;
      const { json, signal, progress, print } = context;
      const token = tokenEnv === undefined ? undefined : secretIn(tokenEnv, '--token-env');
      if (!token && !isLoopback(host)) {
        throw new InputError(`On ${host}, whoever reaches the port could spend on your model. Add --token-env NAME.`);
      }
      const opened = await openJudge(options, context);
      const onFailure = (reason: string): void => progress.say(`A group went ungraded. ${reason}`);
      const server = createJudgeServer({ ...opened, token, maxBodyBytes, maxCandidates, maxGroups, onFailure });
      const url = await listen(server, host, port);
      progress.say(`Grading at ${url}/grade. Ctrl-C stops.`);
      if (json) print({ url }, () => []);

      await untilInterrupted(signal).finally(() => {
        server.close().closeAllConnections();
        for (const line of usageLines(opened.usage())) progress.say(line);
      });
    }),
  );
}
