import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate, useParams } from 'react-router';

import { type Answer, api, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { ShareButton } from '../../sharing/share-button.tsx';
import { ActionMenu, deletion } from '../../ui/dialog-openers.tsx';
import { Field, Input } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { labels } from '../labels.ts';
import { BaseDialog } from './base-dialog.tsx';
import { BaseFiles } from './base-files.tsx';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const [id, navigate] = [useParams().id!, useNavigate()];
  const params = { path: { id } };
  const query = api.useQuery('get', '/api/v1/knowledge/{id}', { params });
  const base = query.data;
  const actions = base?.write_access && (
    <>
      <ShareButton
        name={base.name}
        grants={base.access_grants}
        onSave={(body) => http.POST('/api/v1/knowledge/{id}/access/update', { params, body })}
      />
      <ActionMenu
        actions={[
          {
            label: words('edit'),
            icon: Pencil,
            dialog: (onClose) => (
              <BaseDialog
                {...{ base, onClose }}
                onSubmit={(body) => http.POST('/api/v1/knowledge/{id}/update', { params, body })}
              />
            ),
          },
          deletion(base.name, t('deleteHint'), async () => {
            await http.DELETE('/api/v1/knowledge/{id}/delete', { params });
            await navigate('/workspace/knowledge');
          }),
        ]}
      />
    </>
  );
  return (
    <Page
      title={base?.name ?? labels('knowledge')}
      description={base?.description}
      actions={actions}
    >
      <Loaded query={query}>
        {({ write_access: mayWrite, file_count: count }) => (
          <>
            <BaseFiles {...{ id, mayWrite }} />
            {count > 0 && <SearchTrial id={id} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function SearchTrial({ id }: { id: string }): ReactNode {
  const [found, setFound] = useState<Answer<'post', '/api/v1/retrieval/query/collection'>>();
  const passages = found?.documents[0];
  return (
    <Section title={t('trySearch')} description={t('trySearchHint')}>
      <Form<'query'>
        submit={words('search')}
        onSubmit={async ({ query }) => {
          const body = { collection_names: [id], query };
          setFound((await http.POST('/api/v1/retrieval/query/collection', { body })).data);
        }}
      >
        <Field label={t('question')}>
          <Input name="query" required />
        </Field>
      </Form>
      {passages?.length === 0 && <Notice>{words('noMatch')}</Notice>}
      {passages?.map((text, at) => (
        <figure key={at} className="grid gap-1 rounded-lg border p-3 wrap-anywhere">
          <figcaption className="text-muted text-xs">
            {String(found?.metadatas[0]?.[at]?.['name'])}
          </figcaption>
          <p className="whitespace-pre-wrap">{text}</p>
        </figure>
      ))}
    </Section>
  );
}
