import { library } from '../../tools/tsup.ts';

// The guest entry runs inside QuickJS, which reads its CommonJS build.
export default library(['src/index.ts', 'src/guest.ts']);
