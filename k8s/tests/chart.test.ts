import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { Daemon, freePort, localServers } from '@penstock/local-cluster';
import { shippedPath } from '@penstock/settings';
import { ADMIN, Client, type Loose, startAll } from '@penstock/testing/standalone';
import { execaNode } from 'execa';
import { expect, onTestFinished, test } from 'vitest';

import { FORMS, render, resources } from './chart.fixture.ts';

const ENTRY = shippedPath('dist', 'cli', 'main.js');
const podOf = (workload: Loose): Loose => workload.spec.template.spec;
const containerOf = (workload: Loose): Loose => podOf(workload).containers[0];

test('no worker gets the platform Secret, or a way to PostgreSQL or Redis', async () => {
  const namesOf = (all: Loose[], text: RegExp) =>
    all.filter((one) => text.test(JSON.stringify(one.spec))).map(({ metadata }) => metadata.name);

  expect(namesOf(await resources('Deployment', ...FORMS.gpu), /"secretRef"/)).toEqual([
    'penstock-api',
    'penstock-jobs',
  ]);
  expect(namesOf(await resources('NetworkPolicy', ...FORMS.gpu), /5432|6379/)).toEqual([
    'penstock-migration',
    'penstock-api',
    'penstock-jobs',
  ]);
});

test("a service's own volume, nodes and rollout replace the defaults", async () => {
  const [api, filterWorker, , , toolRunner] = await resources(
    'Deployment',
    '--set=defaults.volumes.data.persistentVolumeClaim.claimName=shared,defaults.nodeSelector.cpu=any',
    '--set=services.tool-runner.volumes.data.emptyDir.sizeLimit=1Gi,services.tool-runner.nodeSelector.gpu=any',
    '--set=services.tool-runner.rollingUpdate.maxUnavailable=1,services.tool-runner.rollingUpdate.maxSurge=0',
  );

  expect(podOf(toolRunner).volumes).toContainEqual({
    name: 'data',
    emptyDir: { sizeLimit: '1Gi' },
  });
  expect(podOf(toolRunner).nodeSelector).toEqual({ gpu: 'any' });
  expect(toolRunner.spec.strategy.rollingUpdate).toEqual({ maxUnavailable: 1, maxSurge: 0 });
  expect(JSON.stringify(podOf(filterWorker).volumes)).toContain('shared');
  expect(JSON.stringify(podOf(api).volumes)).not.toContain('shared');
});

test('the migration runs as the API does, and not in a release of workers alone', async () => {
  const [job] = await resources(
    'Job',
    '--set=services.api.serviceAccountName=database,services.api.podLabels.team=ai',
  );

  expect(podOf(job).serviceAccountName).toBe('database');
  expect(job.spec.template.metadata.labels).toMatchObject({
    team: 'ai',
    'app.kubernetes.io/component': 'migration',
  });
  expect(await resources('Job', '--set=services.api.enabled=false')).toEqual([]);
});

test('KEDA also adds a worker for calls that wait', async () => {
  const toolRunner = (await resources('ScaledObject', ...FORMS.keda)).at(-1);

  expect(toolRunner.spec.triggers[1].metadata).toMatchObject({
    threshold: '4',
    query: expect.stringMatching(/calls_queued.*role="tool-runner",pool="default"/),
  });
});

test.each([
  ['services.tool-runner.replica=3', 'replica'],
  ['services.extra.pool=gpu', 'services.extra needs a role'],
  ['settings.DATABASE_URL=postgres://db', 'DATABASE_URL'],
  ['networkPolicy.outside.ports={443,5432}', 'would open PostgreSQL or Redis'],
  ['defaults.autoscaling.kind=keda', 'monitoring.prometheusUrl'],
  ['defaults.autoscaling.kind=hpa,services.api.replicas=11', 'maxReplicas'],
  [`services.${'a'.repeat(55)}.role=tool-runner`, 'over 63 characters'],
  [`services.${'a'.repeat(46)}.role=tool-runner,defaults.autoscaling.kind=keda`, 'over 54'],
])('%s is refused', async (value, reason) => {
  await expect(render(`--set=${value}`).catch(({ stderr }) => stderr)).resolves.toContain(reason);
});

test('each service starts from what the chart renders, passes its probes, and a turn is answered', async () => {
  const folder = await mkdtemp(path.join(tmpdir(), 'penstock-chart-'));
  const options = [...FORMS.gpu, `--set=pools.gpu.models_dir=${folder}`];
  const containers = (await resources('Deployment', ...options)).map(containerOf);
  const natsKey = ({ env }: Loose): string => env[0].valueFrom.secretKeyRef.key;
  const identityOf = (key: string): Loose => ({ role: key.split('.')[0], pool: key.split('.')[1] });
  const { daemons: servers, urlsFor } = await localServers(
    folder,
    containers.map(natsKey).map(identityOf),
    { durable: false },
  );
  const services: Daemon[] = [];
  onTestFinished(async () => {
    for (const stage of [services, servers]) await Promise.all(stage.map((one) => one.stop()));
    await rm(folder, { recursive: true });
  });

  const { NATS_URL: _, ...storage } = urlsFor(identityOf('api.default'));
  const platform: Record<string, string> = {
    ...storage,
    PENSTOCK_SECRET_KEY: 'k'.repeat(32),
    PENSTOCK_ADMIN_EMAIL: ADMIN.email,
    PENSTOCK_ADMIN_PASSWORD: ADMIN.password,
  };
  const secret = (name: string, key: string) =>
    ({ penstock: () => platform[key], 'penstock-nats': () => urlsFor(identityOf(key)).NATS_URL })[
      name
    ]!();
  const { PATH, HOME, PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON } = process.env;
  const environmentOf = ({ env, envFrom }: Loose): NodeJS.ProcessEnv => ({
    PATH,
    HOME,
    PENSTOCK_CACHE_DIR,
    PENSTOCK_PYTHON,
    PENSTOCK_DATA_DIR: folder,
    ...(envFrom && platform),
    ...Object.fromEntries(
      env.map(({ name, value, valueFrom: from }: Loose) => [
        name,
        value ?? secret(from.secretKeyRef.name, from.secretKeyRef.key),
      ]),
    ),
  });

  await startAll(servers);
  const [migration] = (await resources('Job', ...options)).map(containerOf);
  await execaNode(ENTRY, migration.args, { env: environmentOf(migration), extendEnv: false });

  const probes: string[] = [];
  let api = '';
  for (const container of containers) {
    const ports: Record<string, number> = { http: await freePort(), metrics: await freePort() };
    const env = {
      ...environmentOf(container),
      PORT: `${ports.http}`,
      PENSTOCK_METRICS_PORT: `${ports.metrics}`,
    };
    const ready = /"msg":"(ready|Listening on )/;
    services.push(
      new Daemon({
        name: container.name,
        command: process.execPath,
        args: [ENTRY, ...container.args],
        ready,
        options: { env },
      }),
    );
    for (const { httpGet } of [
      container.startupProbe,
      container.livenessProbe,
      container.readinessProbe,
    ]) {
      probes.push(`http://127.0.0.1:${ports[httpGet.port]}${httpGet.path}`);
    }
    if (container.name === 'api') api = `http://127.0.0.1:${ports.http}`;
  }
  await startAll(services);

  for (const probe of probes) await expect.poll(async () => (await fetch(probe)).status).toBe(200);
  const admin = new Client([api], await new Client([api]).post('/api/v1/auths/signin', ADMIN));
  expect((await admin.chat('Hi', { model: 'welcome' })).text).toContain('Penstock is running');
  await expect
    .poll(() => admin.get('/api/v1/workers'))
    .toContainEqual(expect.objectContaining({ pool: 'gpu' }));
}, 180_000);
