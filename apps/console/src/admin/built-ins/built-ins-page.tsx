import { useMutation } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { type Answer, api, type Form, http } from '../../api/client.ts';
import { t as chatTexts } from '../../chat/texts.ts';
import { words } from '../../i18n/words.ts';
import { SharingBadge } from '../../sharing/sharing-badge.tsx';
import { SharingEditor } from '../../sharing/sharing-editor.tsx';
import { t as sharingTexts } from '../../sharing/texts.ts';
import { ActionMenu } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input, Switch } from '../../ui/fields.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { t as policyTexts } from '../../workspace/policy/texts.ts';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { EmbeddingSection } from './embedding-section.tsx';
import { t } from './texts.ts';

type BuiltIn = Answer<'get', '/api/v1/builtins'>[number];

const COLUMNS: Column<BuiltIn>[] = [
  {
    title: words('name'),
    cell: ({ name }) => <Named name={chatTexts(name)}>{chatTexts(`${name}_hint`)}</Named>,
  },
  {
    title: sharingTexts('sharing'),
    minor: true,
    cell: ({ access_grants: grants = [] }) => <SharingBadge grants={grants} />,
  },
  { title: words('actions'), kind: 'actions', cell: (tool) => <Controls tool={tool} /> },
];

export function Component(): ReactNode {
  return (
    <Page title={labels('builtIns')} description={t('about')}>
      <Loaded query={api.useQuery('get', '/api/v1/builtins')}>
        {(rows) => (
          <>
            <Table
              label={labels('builtIns')}
              rows={rows}
              rowKey={({ id }) => id}
              columns={COLUMNS}
              empty={null}
            />
            <EmbeddingSection />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function update({ name }: BuiltIn, body: Form<'/api/v1/builtins/{name}/update'>): Promise<unknown> {
  return http.POST('/api/v1/builtins/{name}/update', { params: { path: { name } }, body });
}

function Controls({ tool }: { tool: BuiltIn }): ReactNode {
  const { mutate } = useMutation({
    mutationFn: (is_active: boolean) => update(tool, { is_active }),
  });
  const dialog = (onClose: () => void): ReactNode => <PolicyDialog {...{ tool, onClose }} />;
  return (
    <div className="flex items-center gap-2">
      <Switch
        aria-label={common('enableOne', { name: chatTexts(tool.name) })}
        checked={tool.is_active}
        onCheckedChange={(on) => mutate(on)}
      />
      <ActionMenu actions={[{ label: words('edit'), icon: Pencil, dialog }]} />
    </div>
  );
}

function PolicyDialog({ tool, onClose }: { tool: BuiltIn; onClose: () => void }): ReactNode {
  const [grants, setGrants] = useState(tool.access_grants ?? []);
  const save = (form: { timeout: string; memory?: string; pool?: string }): Promise<unknown> =>
    update(tool, {
      timeout_seconds: Number(form.timeout),
      memory_mb: form.memory ? Number(form.memory) : undefined,
      pool: form.pool,
      access_grants: grants,
    });
  return (
    <FormDialog<'timeout'> title={chatTexts(tool.name)} onSubmit={save} onClose={onClose}>
      <Field label={policyTexts('timeout_seconds')}>
        <Input
          name="timeout"
          type="number"
          step="any"
          required
          defaultValue={tool.timeout_seconds}
        />
      </Field>
      {tool.name === 'code_interpreter' && (
        <>
          <Field label={policyTexts('memory_mb')}>
            <Input name="memory" type="number" required defaultValue={tool.memory_mb} />
          </Field>
          <Field label={policyTexts('pool')}>
            <Input name="pool" required defaultValue={tool.pool} />
          </Field>
        </>
      )}
      <SharingEditor readOnlyAccess value={grants} onChange={setGrants} />
    </FormDialog>
  );
}
