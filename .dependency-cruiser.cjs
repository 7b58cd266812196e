/** The layers, lowest first. A package imports only from packages listed before it. */
const METHOD = ['rl', 'budget-control', 'mopd', 'partial-rollouts', 'reward-judge', 'qat-mxfp4', 'spec-decode'];
const ORDER = [
  'core',
  ...METHOD,
  ...['sandbox', 'hub', 'images', 'data', 'chat', 'harness', 'environments', 'task-factory'],
  ...['native', 'engine', 'remote'],
  ...['gateway', 'ai-sdk-provider', 'trainer', 'rollouts', 'pipeline', 'cluster'],
  ...['apps/report', 'apps/cli'],
];

const folderOf = (name) => (name === 'native' || name.startsWith('apps/') ? name : `packages/${name}`);
const within = (names) => `^(${names.map(folderOf).join('|')})/`;
const WORKSPACE = '^(packages|native|apps|tools|examples)/';
/** Tests, their support, and the `testing` folders that no package exports. */
const TESTS = ['\\.test(?:-support|)\\.ts$', '^(?!packages/(?:core|environments|hub)/).*/src/testing/'];

const rules = [
  ...ORDER.map((name, index) => ({
    name: `layer-${name}`,
    comment: 'A package imports only from the packages below it.',
    from: { path: `${within([name])}src/` },
    to: { path: WORKSPACE, pathNot: within(ORDER.slice(0, index + 1)) },
  })),
  {
    name: 'package-without-a-layer',
    comment: 'Add the package to ORDER in this file.',
    from: { path: '^(packages|apps)/', pathNot: within(ORDER) },
    to: {},
  },
  {
    name: 'method-stands-alone',
    comment: 'Installing a Method package pulls in core and zod, and no tensors or compiler.',
    from: { path: `^(packages/(?:core|${METHOD.join('|')}))/src/`, pathNot: TESTS },
    to: { pathNot: ['^$1/', within(['core']), '/node_modules/zod/'], dependencyTypesNot: ['core'] },
  },
  {
    name: 'pipeline-is-handed-a-runtime',
    from: { path: within(['pipeline']) },
    to: { path: within(['native', 'engine', 'remote']) },
  },
  {
    name: 'no-reaching-into-a-package',
    comment: 'Import another package by its name.',
    from: { path: '^(packages/[^/]+|apps/[^/]+|native)/src/' },
    to: { path: WORKSPACE, pathNot: '^$1/', dependencyTypes: ['local'] },
  },
  {
    name: 'undeclared-dependency',
    comment: "It resolves here through the root's node_modules, but would not once the package is installed.",
    from: { path: '/src/', pathNot: TESTS },
    // An optional peer is declared, though its entry in peerDependenciesMeta is reported as npm-no-pkg.
    to: { dependencyTypes: ['npm-no-pkg', 'npm-unknown'], dependencyTypesNot: ['npm-peer'] },
  },
  { name: 'unresolvable', from: {}, to: { couldNotResolve: true } },
  { name: 'no-cycles', from: {}, to: { circular: true } },
];

/** @type {import('dependency-cruiser').IConfiguration} */
module.exports = {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^(packages/[^/]+|apps/[^/]+|native)/(dist|build)/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['@temperkit/source', 'import', 'require', 'node', 'default'],
    },
  },
};
