// Import boundaries, drawn from the tags in each project.json.
const { readdirSync } = require('node:fs');

const folders = ['apps', 'libs'].flatMap((parent) =>
  readdirSync(`${__dirname}/${parent}`, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => `${parent}/${name}`),
);

function tagged(tag) {
  const roots = [...folders, 'bench', 'e2e', 'browser', 'k8s'].filter((root) =>
    require(`./${root}/project.json`).tags.includes(tag),
  );
  if (roots.length === 0) throw new Error(`No project has the tag ${tag}.`);
  return `^(${roots.join('|')})/`;
}

const TEST = '\\.(test|fixture)\\.ts$';
const STORAGE_CLIENTS = 'node_modules/(pg|@prisma|@electric-sql|ioredis|bullmq)/';
const PURE_MODULES = ['node_modules/(zod|eventsource-parser)/', '^(node:)?(crypto|events|util)$'];

const rules = [
  {
    name: 'only-the-composition-root-imports-apps',
    from: {
      path: '^((?:apps|libs)/[^/]+|bench|e2e|browser|k8s)/',
      pathNot: tagged('role:composition-root'),
    },
    to: { path: tagged('type:app'), pathNot: '^$1/' },
  },
  {
    name: 'projects-are-imported-by-alias',
    from: { path: '^((?:apps|libs)/[^/]+|bench|e2e|browser|k8s)/' },
    to: { path: '^(apps|libs)/', pathNot: '^$1/', dependencyTypesNot: ['aliased-tsconfig'] },
  },
  {
    name: 'workers-never-reach-storage',
    from: { path: tagged('role:worker'), pathNot: TEST },
    to: { path: [tagged('role:storage'), STORAGE_CLIENTS], reachable: true },
  },
  {
    name: 'pure-libraries-do-no-io',
    from: { path: tagged('io:none'), pathNot: TEST },
    to: { pathNot: [tagged('io:none'), ...PURE_MODULES] },
  },
  {
    name: 'the-product-imports-no-test-support',
    from: { pathNot: [tagged('role:test-support'), TEST] },
    to: { path: [tagged('role:test-support'), TEST] },
  },
  { name: 'no-cycles', from: {}, to: { circular: true } },
  {
    name: 'imports-between-folders-run-one-way',
    scope: 'folder',
    from: { path: '^(apps|libs)/[^/]+/src/[^/]+$' },
    to: { circular: true },
  },
  { name: 'every-import-resolves', from: {}, to: { couldNotResolve: true } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    doNotFollow: { path: ['node_modules', 'libs/db/src/generated', 'api/generated'] },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
    },
  },
};
