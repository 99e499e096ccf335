import { type ReactNode, useState } from 'react';

import { Field, Input, Select, Textarea } from '../../ui/fields.tsx';
import { Advanced, KeyField } from '../parts/forms.tsx';
import { linesOf } from '../parts/lists.ts';
import { common } from '../parts/texts.ts';
import type { Kind, Server } from './servers.ts';
import { t } from './texts.ts';

const ANY_AUTH = { none: common('none'), bearer: t('bearer'), system_oauth: t('system_oauth') };
const OPENAPI_AUTH = { ...ANY_AUTH, api_key: t('api_key') };
const MCP_AUTH = { ...ANY_AUTH, 'oauth_2.1': t('ownSignIn'), 'oauth_2.1_static': t('ownClient') };

interface FieldsProps {
  kind: Kind;
  server?: Server;
}

export function LocalFields({ server }: Pick<FieldsProps, 'server'>): ReactNode {
  return (
    <>
      <Field label={t('command')}>
        <Input name="command" defaultValue={server?.command ?? ''} required />
      </Field>
      <Field label={t('args')} hint={t('argsHint')}>
        <Textarea name="args" defaultValue={server?.args?.join('\n')} />
      </Field>
      <Field label={t('env')}>
        <Textarea name="env" placeholder="NAME=value" defaultValue={linesOf(server?.env, '=')} />
      </Field>
      <Field label={t('egress')}>
        <Input
          name="egress"
          placeholder="api.example.com:443"
          defaultValue={server?.policy?.egress?.join(', ')}
        />
      </Field>
    </>
  );
}

export function RemoteFields({ kind, server }: FieldsProps): ReactNode {
  const options = kind === 'openapi' ? OPENAPI_AUTH : MCP_AUTH;
  const [wanted, setWanted] = useState<string>(server?.auth_type ?? 'none');
  const auth = wanted in options ? wanted : 'none';
  const info = server?.info;
  return (
    <>
      <Field label={common('url')}>
        <Input name="url" type="url" defaultValue={server?.url ?? ''} required />
      </Field>
      {kind === 'openapi' && (
        <Field label={t('path')}>
          <Input name="path" placeholder="openapi.json" defaultValue={server?.path ?? ''} />
        </Field>
      )}
      <Field label={common('authentication')}>
        <Select
          name="auth"
          options={options}
          value={auth}
          onChange={({ target }) => setWanted(target.value)}
        />
      </Field>
      {(auth === 'bearer' || auth === 'api_key') && <KeyField stored={server?.key} />}
      {auth.startsWith('oauth_2.1') && (
        <>
          <div className="grid grid-cols-2 gap-4">
            <Field label={t('clientId')}>
              <Input
                name="client"
                defaultValue={info?.oauth_client_id ?? ''}
                required={auth === 'oauth_2.1_static'}
              />
            </Field>
            <Field label={t('clientSecret')}>
              <Input
                name="secret"
                type="password"
                autoComplete="new-password"
                defaultValue={info?.oauth_client_secret ?? ''}
              />
            </Field>
          </div>
          <Field label={t('scope')}>
            <Input name="scope" defaultValue={info?.oauth_scope ?? ''} />
          </Field>
        </>
      )}
    </>
  );
}

export function AdvancedFields({ kind, server }: FieldsProps): ReactNode {
  const { config, policy, headers, spec } = server ?? {};
  return (
    <Advanced>
      <Field label={t('filter')} hint={t('filterHint')}>
        <Input name="filter" defaultValue={[config?.function_name_filter_list].flat().join(', ')} />
      </Field>
      {kind !== 'stdio' && (
        <Field label={t('headers')}>
          <Textarea
            name="headers"
            placeholder="X-Tenant: example"
            defaultValue={linesOf(headers, ': ')}
          />
        </Field>
      )}
      {kind === 'openapi' && (
        <Field label={t('spec')} hint={t('specHint')}>
          <Textarea
            name="spec"
            className="font-mono text-xs"
            defaultValue={typeof spec === 'string' ? spec : ''}
          />
        </Field>
      )}
      <div className="grid grid-cols-2 gap-4">
        <Field label={t('pool')}>
          <Input name="pool" placeholder="default" defaultValue={policy?.pool} />
        </Field>
        <Field label={t('timeout')}>
          <Input
            name="timeout"
            type="number"
            min={0}
            step="any"
            defaultValue={policy?.timeout_seconds}
          />
        </Field>
        <Field label={t('concurrency')}>
          <Input name="concurrency" type="number" min={1} defaultValue={policy?.concurrency} />
        </Field>
        {kind === 'stdio' && (
          <Field label={t('memory')}>
            <Input name="memory" type="number" min={1} defaultValue={policy?.memory_mb} />
          </Field>
        )}
      </div>
    </Advanced>
  );
}
