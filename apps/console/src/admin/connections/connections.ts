import { type Answer, http } from '../../api/client.ts';
import { type Revision, revisionQuery } from '../../api/revisions.ts';
import { withItem } from '../parts/lists.ts';
import { t } from './texts.ts';

type Lists = Answer<'get', '/openai/config'>;
export type Stored = Revision<Lists>;

export interface Connection {
  url: string;
  key: string;
  config: NonNullable<Lists['OPENAI_API_CONFIGS']>[string];
}

export const PROVIDERS: Record<string, { name: string; example: string }> = {
  openai: { name: t('compatible'), example: 'https://api.openai.com/v1' },
  anthropic: { name: 'Anthropic', example: 'https://api.anthropic.com' },
  azure: { name: 'Azure OpenAI', example: 'https://resource.openai.azure.com' },
  gemini: { name: 'Gemini', example: 'https://generativelanguage.googleapis.com/v1beta/openai' },
  ollama: { name: 'Ollama', example: 'http://localhost:11434' },
  pipelines: { name: 'Pipelines', example: 'http://localhost:9099' },
};

export const connectionsQuery = revisionQuery(['connections'], () => http.GET('/openai/config'));

export function usesEntra({ config }: Connection): boolean {
  return config.auth_type === 'microsoft_entra_id' || config.auth_type === 'azure_ad';
}

/** As the server reads it, where the connection names no provider. */
export function providerOf(connection: Connection): string {
  const { url, config } = connection;
  if (config.azure || usesEntra(connection)) return 'azure';
  if (config.provider)
    return Object.hasOwn(PROVIDERS, config.provider) ? config.provider : 'openai';
  return new URL(url).hostname === 'api.anthropic.com' ? 'anthropic' : 'openai';
}

/** The API keeps three lists that go together by position. */
export function connectionsIn({ value }: Stored): Connection[] {
  return value.OPENAI_API_BASE_URLS.map((url, position) => ({
    url,
    key: value.OPENAI_API_KEYS?.[position] ?? '',
    config: value.OPENAI_API_CONFIGS?.[position] ?? {},
  }));
}

/** With no `connection`, it removes the one at that position. */
export function saveConnection(
  stored: Stored,
  position: number,
  connection?: Connection,
): Promise<unknown> {
  const list = withItem(connectionsIn(stored), position, connection);
  return saveLists(stored, {
    OPENAI_API_BASE_URLS: list.map(({ url }) => url),
    OPENAI_API_KEYS: list.map(({ key }) => key),
    OPENAI_API_CONFIGS: Object.fromEntries(list.map(({ config }, at) => [at, config])),
  });
}

export function saveLists({ value, headers }: Stored, changes: Partial<Lists>): Promise<unknown> {
  return http.POST('/openai/config/update', { headers, body: { ...value, ...changes } });
}
