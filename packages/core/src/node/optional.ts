import { codeOf, InputError, messageOf } from '../errors.ts';

/**
 * For the `catch` of an import of optional peers, each given as `NAME@VERSION`. If one is not installed, the error has the
 * command that adds them all. Any other failure is thrown as it is.
 */
export function ifNotInstalled(neededBy: string, packages: readonly string[]): (error: unknown) => never {
  return (error) => {
    // Later lines list the files that asked for it.
    const [problem = ''] = messageOf(error).split('\n');
    const missing = packages
      .map((one) => one.slice(0, one.lastIndexOf('@')))
      .find((name) => problem.includes(`'${name}'`) || problem.includes(`'${name}/`));
    if (!missing || !codeOf(error)?.endsWith('MODULE_NOT_FOUND')) throw error;
    const command = `npm install ${packages.join(' ')}`;
    throw new InputError(`${neededBy} needs ${missing}, which is not installed. Run: ${command}`, { cause: error });
  };
}
