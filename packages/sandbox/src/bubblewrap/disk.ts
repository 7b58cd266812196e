import { MOUNTS } from '../archive.ts';
import { diskCost, Workspace } from './workspace.ts';

/** What a sandbox's folder holds, and the paths, as its jail sees them, that must go for it to fit: the newest. */
export function measureDisk(folder: string, limit: number): { usedBytes: number; excess: Buffer[] } {
  const all: { path: string; bytes: number; age: number }[] = [];
  for (const mount of MOUNTS) {
    new Workspace(`${folder}/${mount}`).walk(({ rawNames, stats, tooLong }) => {
      const path = `/${mount}/${rawNames.join('/')}`;
      // What lies too deep to be measured counts as too much. A folder's own time changes with its contents.
      all.push({
        path,
        bytes: tooLong ? Infinity : diskCost(stats),
        age: stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs,
      });
    });
  }
  let usedBytes = 0;
  const excess: Buffer[] = [];
  for (const { path, bytes } of all.sort((a, b) => a.age - b.age)) {
    if (usedBytes + bytes <= limit) usedBytes += bytes;
    else excess.push(Buffer.from(`${path}\0`, 'latin1'));
  }
  return { usedBytes, excess };
}
