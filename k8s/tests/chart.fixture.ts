import { shippedPath } from '@penstock/settings';
import type { Loose } from '@penstock/testing/standalone';
import { execa } from 'execa';
import { loadAll } from 'js-yaml';

const CHART = shippedPath('k8s', 'penstock');

export const FORMS = {
  default: [],
  gpu: ['--values', `${CHART}/values-gpu.yaml`],
  keda: ['--values', `${CHART}/values-keda.yaml`],
  'hpa, with an ingress and authorities': [
    '--set=defaults.autoscaling.kind=hpa,secrets.authorities=ca',
    '--set=ingress.enabled=true,ingress.host=chat.example.com,ingress.tlsSecret=tls',
    '--set=services.tool-runner.volumes.data.persistentVolumeClaim.claimName=plugins',
  ],
};

export async function render(...options: string[]): Promise<string> {
  const release = ['penstock', CHART, '--namespace=penstock', '--set=image.repository=penstock'];
  return (await execa('helm', ['template', ...release, ...options])).stdout;
}

export async function resources(kind: string, ...options: string[]): Promise<Loose[]> {
  const all: Loose[] = loadAll(await render(...options));
  return all.filter((resource) => resource?.kind === kind);
}
