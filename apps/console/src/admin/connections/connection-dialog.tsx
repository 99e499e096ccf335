import { type ReactNode, useState } from 'react';

import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input, Select } from '../../ui/fields.tsx';
import { Advanced, KeyField } from '../parts/forms.tsx';
import { itemsOf } from '../parts/lists.ts';
import { common } from '../parts/texts.ts';
import { type Connection, providerOf, PROVIDERS, usesEntra } from './connections.ts';
import { t } from './texts.ts';

const NAMES = Object.fromEntries(Object.entries(PROVIDERS).map(([id, { name }]) => [id, name]));

interface ConnectionDialogProps {
  connection?: Connection;
  onSave: (connection: Connection) => Promise<unknown>;
  onClose: () => void;
}

export function ConnectionDialog({
  connection,
  onSave,
  onClose,
}: ConnectionDialogProps): ReactNode {
  const { url, key, config = {} } = connection ?? {};
  const [provider, setProvider] = useState(connection ? providerOf(connection) : 'openai');
  const [auth, setAuth] = useState(connection && usesEntra(connection) ? 'entra' : 'key');
  const isAzure = provider === 'azure';
  const isEntra = isAzure && auth === 'entra';

  const save = (values: Record<string, string | undefined>): Promise<unknown> =>
    onSave({
      url: values['url']!,
      key: values['key'] ?? '',
      config: {
        ...config,
        provider,
        azure: undefined,
        auth_type: isEntra ? 'microsoft_entra_id' : undefined,
        prefix_id: values['prefix'] || undefined,
        model_ids: itemsOf(values['models']),
        api_version: values['version'] || undefined,
      },
    });
  const models = (
    <Field
      label={t(isAzure ? 'deployments' : 'models')}
      hint={t(isAzure ? 'deploymentsHint' : 'modelsHint')}
    >
      <Input name="models" defaultValue={config.model_ids?.join(', ')} required={isAzure} />
    </Field>
  );

  return (
    <FormDialog title={t(connection ? 'edit' : 'add')} onSubmit={save} onClose={onClose}>
      <Field label={t('provider')}>
        <Select
          options={NAMES}
          value={provider}
          onChange={({ target }) => setProvider(target.value)}
        />
      </Field>
      <Field label={common('url')}>
        <Input
          name="url"
          type="url"
          defaultValue={url}
          placeholder={PROVIDERS[provider]!.example}
          required
        />
      </Field>
      {isAzure && (
        <Field label={common('authentication')}>
          <Select
            options={{ key: common('key'), entra: 'Microsoft Entra ID' }}
            value={auth}
            onChange={({ target }) => setAuth(target.value)}
          />
        </Field>
      )}
      {!isEntra && <KeyField stored={config.auth_type === 'none' ? '' : key} />}
      {isAzure && models}
      <Advanced>
        <Field label={t('prefix')} hint={t('prefixHint')}>
          <Input name="prefix" defaultValue={config.prefix_id ?? ''} />
        </Field>
        {!isAzure && models}
        {(isAzure || provider === 'anthropic') && (
          <Field label={t('apiVersion')}>
            <Input name="version" defaultValue={config.api_version ?? ''} />
          </Field>
        )}
      </Advanced>
    </FormDialog>
  );
}
