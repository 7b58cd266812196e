// Brings a checkout up to date. It runs before anything is installed, so it and setup/ use only Node's own modules.
import { prepare } from './setup/prepare.mjs';

await prepare({ types: process.argv.includes('--types') });
