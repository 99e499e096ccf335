import { Shield, SlidersHorizontal, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';

import { type Answer, api, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { SchemaForm } from '../../schema-form/schema-form.tsx';
import { ValvesForm } from '../../schema-form/valves-form.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ActionMenu } from '../../ui/dialog-openers.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { t as pluginTexts } from '../../workspace/plugins/texts.ts';
import { schemaOf } from '../../workspace/policy/policy-schema.ts';
import { common } from '../parts/texts.ts';
import { t } from './texts.ts';

type Pipeline = NonNullable<Answer<'get', '/api/v1/pipelines'>['data']>[number];

export function Component(): ReactNode {
  const urlIdx = Number(useParams().at);
  const servers = api.useQuery('get', '/api/v1/pipelines/list').data?.data;
  const query = api.useQuery('get', '/api/v1/pipelines', { params: { query: { urlIdx } } });
  return (
    <Page title="Pipelines" description={servers?.find(({ idx }) => idx === urlIdx)?.url}>
      <Loaded query={query}>
        {({ data: rows = [] }) => (
          <Table
            label="Pipelines"
            rows={rows}
            rowKey={({ id }) => id}
            empty={<Empty icon={Workflow} title={t('noPipelines')} />}
            columns={[
              {
                title: words('name'),
                cell: ({ id, name = id }) => <Named name={name}>{id}</Named>,
              },
              {
                title: common('type'),
                cell: ({ type }) => <Badge>{pluginTexts(type === 'filter' ? type : 'pipe')}</Badge>,
              },
              {
                title: words('actions'),
                kind: 'actions',
                cell: (pipeline) => <Actions {...{ pipeline, urlIdx }} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}

interface FormProps {
  id: string;
  urlIdx: number;
  buttons: ReactNode;
  onDone: () => void;
}

function Actions({ pipeline, urlIdx }: { pipeline: Pipeline; urlIdx: number }): ReactNode {
  const { id, name = id, type, valves = false } = pipeline;
  const inDialog = (form: (props: FormProps) => ReactNode) => (onClose: () => void) => (
    <Dialog title={name} onClose={onClose}>
      {form({
        id,
        urlIdx,
        onDone: onClose,
        buttons: <Button onClick={onClose}>{words('cancel')}</Button>,
      })}
    </Dialog>
  );
  return (
    <ActionMenu
      actions={[
        valves && {
          label: pluginTexts('valves'),
          icon: SlidersHorizontal,
          dialog: inDialog((props) => <ValvesForm kind="pipelines" {...props} />),
        },
        // A manifold has no policy: each of its models does.
        type !== 'manifold' && {
          label: pluginTexts('policy'),
          icon: Shield,
          dialog: inDialog((props) => <PolicyForm {...props} />),
        },
      ]}
    />
  );
}

function PolicyForm({ id, urlIdx, ...form }: FormProps): ReactNode {
  const path = '/api/v1/pipelines/{id}/policy';
  const params = { path: { id }, query: { urlIdx } };
  return (
    <Loaded query={api.useQuery('get', path, { params })}>
      {(policy) => (
        <SchemaForm
          {...form}
          schema={schemaOf(policy, true)}
          onSubmit={(_, body) => http.POST(path, { params, body })}
        />
      )}
    </Loaded>
  );
}
