/** `OWNER/NAME`, as a part of a regular expression. It becomes a folder's name, so no part opens with a dot. */
export const REPOSITORY = String.raw`\w[\w.-]*/\w[\w.-]*`;

export const isRepositoryName = (name: string): boolean => new RegExp(`^${REPOSITORY}$`).test(name);
