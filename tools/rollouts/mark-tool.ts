import type { Sandbox, Tool, ToolSpec } from '@temperkit/core';

export const MARK: ToolSpec = {
  type: 'function',
  function: { name: 'mark', description: 'Marks.', parameters: { type: 'object', properties: {} } },
};

/** The effect comes first, so that a pause or a kill often falls between it and the tool's answer. */
const mark = (sandbox: Sandbox): Tool => ({
  spec: MARK,
  async run(_, { signal }) {
    const seconds = (0.3 * Math.random() ** 4).toFixed(3);
    return (await sandbox.exec(`echo >> marks; sleep ${seconds}; wc -l < marks`, { signal })).stdout.trim();
  },
});

/** As a harness's modules, so that the command is one that a round can freeze. */
export default { tools: { mark: ({ sandbox }: { sandbox: Sandbox }) => [mark(sandbox)] } };
