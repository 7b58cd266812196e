import { library } from '../../tools/tsup.ts';

export default library(['src/index.ts', 'src/http.ts', 'src/internal.ts']);
