import { log } from '@penstock/logging';
import { type Connection, Fault } from '@penstock/protocol';

const DEFAULT_API_VERSION = '2024-10-21';
const SCOPE = 'https://cognitiveservices.azure.com/.default';

let tokens: Promise<() => Promise<string>> | undefined;

/** Azure's `/openai/v1` finds the deployment in the body. Its dated API finds it in the path. */
export function azurePath(
  { url, apiVersion }: Connection,
  operation: string,
  deployment?: string,
): string {
  if (url.endsWith('/openai/v1')) return operation;
  const root = url.endsWith('/openai') ? [] : ['openai'];
  const place = deployment === undefined ? [] : ['deployments', encodeURIComponent(deployment)];
  const query = new URLSearchParams({ 'api-version': apiVersion ?? DEFAULT_API_VERSION });
  return `${[...root, ...place, operation].join('/')}?${query.toString()}`;
}

export async function azureCredentials({
  key,
  entra,
}: Connection): Promise<Record<string, string | undefined>> {
  if (!entra) return { 'api-key': key || undefined };
  try {
    const token = await (tokens ??= tokenSource());
    return { authorization: `Bearer ${await token()}` };
  } catch (error) {
    log.warn({ reason: String(error) }, 'Microsoft Entra ID gave no token');
    throw new Fault('provider_error', "Microsoft Entra ID gave no token. See the worker's log.");
  }
}

/** It keeps a token until shortly before that expires. */
async function tokenSource(): Promise<() => Promise<string>> {
  const { DefaultAzureCredential, getBearerTokenProvider } = await import('@azure/identity');
  return getBearerTokenProvider(new DefaultAzureCredential(), SCOPE);
}
