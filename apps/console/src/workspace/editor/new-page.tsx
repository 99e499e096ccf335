import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { Field, Input, Select } from '../../ui/fields.tsx';
import { Page } from '../../ui/page.tsx';
import { idFor } from '../plugins/plugin-files.ts';
import { type Kind, pageOf, useKind } from '../plugins/plugin.ts';
import { t as named } from '../plugins/texts.ts';
import { Editor } from './editor.tsx';
import { t } from './texts.ts';

/** The same as `penstock plugin new` starts from. */
const TEMPLATES = import.meta.glob<string>('./*.{py,ts}', {
  base: '../../../../cli/templates',
  query: '?raw',
  import: 'default',
  eager: true,
});
const TYPES = { tools: ['tool'], functions: ['filter', 'pipe', 'action'] } as const;

function templatesOf(kind: Kind): Record<string, string> {
  return Object.fromEntries(
    TYPES[kind].flatMap((type) => [
      [`./${type}.py`, `${named(type)} · Python`],
      [`./${type}.ts`, `${named(type)} · TypeScript`],
    ]),
  );
}

export function Component(): ReactNode {
  const kind = useKind();
  return <NewPlugin key={kind} kind={kind} />;
}

function NewPlugin({ kind }: { kind: Kind }): ReactNode {
  const navigate = useNavigate();
  const [name, setName] = useState('');
  const [ownId, setId] = useState<string>();
  const [template, setTemplate] = useState(`./${TYPES[kind][0]}.py`);
  const id = ownId ?? idFor(name);
  return (
    <Page wide title={named(`${kind}New`)} description={named(`${kind}Hint`)}>
      <Editor
        isNew
        {...{ kind, id }}
        start={TEMPLATES[template]!}
        onSave={(content) => http.POST(`/api/v1/${kind}/create`, { body: { id, name, content } })}
        onSaved={(saved) =>
          void navigate(pageOf(kind, saved.id), { replace: true, state: { discardsDraft: true } })
        }
      >
        <div className="grid gap-3 sm:grid-cols-3">
          <Field label={words('name')}>
            <Input required value={name} onChange={({ target }) => setName(target.value)} />
          </Field>
          <Field label={t('id')}>
            <Input
              required

              value={id}
              onChange={({ target }) => setId(target.value)}
            />
          </Field>
          <Field label={t('template')}>
            <Select
              options={templatesOf(kind)}
              value={template}
              onChange={({ target }) => setTemplate(target.value)}
            />
          </Field>
        </div>
      </Editor>
    </Page>
  );
}
