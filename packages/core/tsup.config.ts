import { library } from '../../tools/tsup.ts';

export default library(['src/index.ts', 'src/node/index.ts', 'src/testing/index.ts', 'src/adapters/index.ts']);
