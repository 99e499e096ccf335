import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { Daemon, freePort } from '@penstock/local-cluster';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';

import { FORMS, render } from './chart.fixture.ts';

const folder = await mkdtemp(path.join(tmpdir(), 'penstock-kube-'));
const [store, peers, port] = [await freePort(), await freePort(), await freePort()];
const token = randomUUID();
const key = `${folder}/accounts.key`;

const etcd = new Daemon({
  name: 'etcd',
  command: 'etcd',
  args: [
    `--data-dir=${folder}/etcd`,
    `--listen-client-urls=http://127.0.0.1:${store}`,
    `--advertise-client-urls=http://127.0.0.1:${store}`,
    `--listen-peer-urls=http://127.0.0.1:${peers}`,
  ],
  ready: /ready to serve client requests/,
});
const apiServer = new Daemon({
  name: 'kube-apiserver',
  command: 'kube-apiserver',
  args: [
    `--etcd-servers=http://127.0.0.1:${store}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    `--cert-dir=${folder}`,
    `--token-auth-file=${folder}/tokens.csv`,
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    '--service-account-issuer=test',
    '--disable-admission-plugins=ServiceAccount',
  ],
  ready: /Serving securely/,
});

function kubectl(args: string[], input = '') {
  const access = [
    `--server=https://127.0.0.1:${port}`,
    `--token=${token}`,
    `--certificate-authority=${folder}/apiserver.crt`,
    `--cache-dir=${folder}/cache`,
    '--namespace=penstock',
  ];
  return execa('kubectl', [...access, ...args], { input, env: { KUBECONFIG: '/dev/null' } });
}

const create = (resource: object) => kubectl(['create', '-f', '-'], JSON.stringify(resource));
const tryOut = (manifests: string) =>
  kubectl(['apply', '--dry-run=server', '--warnings-as-errors', '-f', '-'], manifests);

/** Stands in for an operator's own definition, so it takes any spec. */
function customKind(group: string, version: string, kind: string): object {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const versions = [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

beforeAll(async () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  await writeFile(key, privateKey.export({ type: 'pkcs1', format: 'pem' }));
  await writeFile(`${folder}/tokens.csv`, `${token},admin,1,system:masters\n`);
  await etcd.start();
  await apiServer.start();
  await vi.waitFor(() => kubectl(['get', '--raw=/readyz']), { timeout: 120_000, interval: 500 });

  const labels = {
    'pod-security.kubernetes.io/enforce': 'restricted',
    'pod-security.kubernetes.io/warn': 'restricted',
  };
  await create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'penstock', labels } });
  await create(customKind('keda.sh', 'v1alpha1', 'ScaledObject'));
  await create(customKind('monitoring.coreos.com', 'v1', 'PodMonitor'));
  await vi.waitFor(() => kubectl(['get', 'scaledobjects,podmonitors']), {
    timeout: 60_000,
    interval: 500,
  });
});

afterAll(async () => {
  await Promise.all([apiServer.kill(), etcd.kill()]);
  await rm(folder, { recursive: true });
});

test.each(Object.entries(FORMS))('a restricted namespace takes the form %s', async (_, options) => {
  const { stdout } = await tryOut(await render(...options));

  expect(stdout).toContain('deployment.apps/penstock-tool-runner created');
});

test('it would refuse a pod with more rights', async () => {
  const lax = (await render()).replaceAll('runAsNonRoot: true', 'runAsNonRoot: false');

  await expect(tryOut(lax)).rejects.toThrow('violate PodSecurity');
});
