/** A pass of its own, since a rule about folders cannot leave out some of their files, and tests may import anything. */
const { options } = require('./.dependency-cruiser.cjs');

/** @type {import('dependency-cruiser').IConfiguration} */
module.exports = {
  forbidden: [
    {
      name: 'no-cycles-between-folders',
      comment: 'Move what both folders need into one of them, or below both.',
      severity: 'error',
      scope: 'folder',
      from: {
        path: '/src/',
      },
      to: { circular: true },
    },
  ],
  options: {
    ...options,
    includeOnly: '^(packages/[^/]+|apps/[^/]+|native)/src/',
    exclude: { path: ['\\.test(?:-support|)\\.ts$', '/src/testing/'] },
  },
};
