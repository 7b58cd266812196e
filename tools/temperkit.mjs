// The CLI of a checkout. It runs in this very process, so signals and exit codes need no forwarding.
import { prepare } from './setup/prepare.mjs';

await prepare();
// npm starts scripts in the repository's root, but paths in the arguments mean the folder where they were typed.
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
process.env.TEMPERKIT_COMMAND = 'npm run -s temperkit --';
await import('../apps/cli/dist/main.js');
