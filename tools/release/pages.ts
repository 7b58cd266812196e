/**
 * The pages that tarballs carry: each package's README, and in the app's the manual.
 *
 * Their links lead through the repository, which a registry's page and an installed package cannot follow. So a link becomes
 * the name of the place where a user finds the same thing.
 */
import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { type Package, ROOT } from './workspace.ts';

type Named = Pick<Package, 'name' | 'folder'>;

const [APP, MANUAL] = ['temperkit', 'docs'];
const CODE_OR_LINK = /^```.*?^```|`[^`\n]*`|!?\[((?:`[^`\n]*`|[^[\]`])*)\]\((?![a-z]+:|#)([^)#]+)(#[^)]*)?\)/gms;
const WHERE_THE_MANUAL_IS = `\nThe manual, \`${APP}/${MANUAL}/\`, comes with the package \`${APP}\`: look in \`node_modules\`, or fetch it alone with \`npm pack ${APP}\`.\n`;

const isInManual = (path: string): boolean => path.split('/')[0] === MANUAL;

function placeOf(path: string, anchor: string, packages: readonly Named[]): string {
  if (isInManual(path)) return `\`${APP}/${path}${anchor}\``;
  const owner = packages.find(({ folder }) => [folder, `${folder}/`, `${folder}/README.md`].includes(path));
  if (!owner) return `\`${path}${anchor}\` in the source repository`;
  return anchor ? `\`${owner.name}/README.md${anchor}\`` : `\`${owner.name}\``;
}

/** `page` is its path in the repository. Links within the manual stay, since it is packed whole. */
export function withoutDeadLinks(text: string, page: string, packages: readonly Named[]): string {
  return text.replace(CODE_OR_LINK, (whole, label?: string, target?: string, anchor = '') => {
    if (target === undefined) return whole;
    const path = posix.join(posix.dirname(page), target);
    if (isInManual(page) && isInManual(path)) return whole;
    const place = placeOf(path, anchor, packages);
    const isOnlyItsName = label === place || label?.replaceAll('`', '') === path;
    return isOnlyItsName ? place : `${label} (${place})`;
  });
}

/** Into `unpacked`, which holds the rest of the package. */
export async function writePages({ name, folder }: Named, unpacked: string, packages: readonly Named[]): Promise<void> {
  const read = async (page: string) => withoutDeadLinks(await readFile(posix.join(ROOT, page), 'utf8'), page, packages);
  const readme = await read(`${folder}/README.md`);
  const note = readme.includes(`\`${APP}/${MANUAL}/`) ? WHERE_THE_MANUAL_IS : '';
  await writeFile(posix.join(unpacked, 'README.md'), readme + note);
  if (name !== APP) return;
  await cp(posix.join(ROOT, MANUAL), posix.join(unpacked, MANUAL), { recursive: true });
  for (const file of await readdir(posix.join(ROOT, MANUAL), { recursive: true })) {
    if (file.endsWith('.md')) await writeFile(posix.join(unpacked, MANUAL, file), await read(`${MANUAL}/${file}`));
  }
}
