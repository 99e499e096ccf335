import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

/** The same end-to-end suite runs once in each topology. */
function endToEnd(topology: 'embedded' | 'cluster'): TestProjectInlineConfiguration {
  return {
    extends: true,
    test: {
      name: topology,
      include: ['e2e/**/*.test.ts'],
      globalSetup: 'libs/testing/src/global-setup.ts',
      provide: { topology },
    },
  };
}

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    testTimeout: 60_000,
    // Long enough for a first run to build the Python environment.
    hookTimeout: 180_000,
    expect: { poll: { timeout: 15_000 } },
    // Many tests wait out a deadline, so two cores have room for a third file.
    maxWorkers: 3,
    // Optimising PGlite's WebAssembly costs a test more than it saves.
    execArgv: ['--liftoff-only'],
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{apps,libs,bench}/**/*.test.ts'],
          globalSetup: 'libs/testing/src/build-node-host.ts',
        },
      },
      endToEnd('embedded'),
      endToEnd('cluster'),
      { extends: true, test: { name: 'deploy', include: ['k8s/tests/*.test.ts'] } },
    ],
  },
});
