/** Usage: WORLD OUT COUNT SET... Runs the short recipe, and kills itself at the COUNTth thing that it sees happen. */

import { runRecipe } from '../run/run.ts';
import { createTableRuntime } from './table-runtime.ts';
import { openWorld } from './world.ts';

const [directory = '', out = '', count, ...set] = process.argv.slice(2);
let left = Number(count);

function tick(): void {
  if (--left !== 0) return;
  // A moment later, so that the kill may also fall inside a write.
  setTimeout(() => process.kill(process.pid, 'SIGKILL'), Number(count) % 4);
}

const runtime = createTableRuntime({ onSave: tick });
await runRecipe({ recipe: openWorld(directory).recipe(...set), runtime, out, onEvent: tick });
