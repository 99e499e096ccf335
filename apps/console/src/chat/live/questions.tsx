import { lazy, type ReactNode, Suspense } from 'react';

import { words } from '../../i18n/words.ts';
import { Markdown } from '../../markdown/markdown.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Input, Select, Textarea } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { type Fields, record, text } from '../fields.ts';
import { t } from '../texts.ts';
import type { LiveTurn } from './live-turn.ts';
import { useStore } from './store.ts';

const SchemaForm = lazy(async () => ({
  default: (await import('../../schema-form/schema-form.tsx')).SchemaForm,
}));

/** Puts a turn's questions to the user, one at a time. Closing one is a no. */
export function Questions({ turn }: { turn: LiveTurn }): ReactNode {
  const [question] = useStore(turn.questions);
  if (!question) return null;
  const data = record(question.data);
  const title = text(data.title) || t('pluginAsks');
  const reply = (value: unknown): void => turn.reply(question, value);
  const cancel = <Button onClick={() => reply(false)}>{words('cancel')}</Button>;
  return (
    <Dialog key={question.call_id} title={title} onClose={() => reply(false)}>
      <Markdown text={text(data.message)} />
      {question.type === 'confirmation' ? (
        <div className="flex justify-end gap-2">
          {cancel}
          <Button look="primary" onClick={() => reply(true)}>
            {t('confirm')}
          </Button>
        </div>
      ) : question.type === 'elicitation' ? (
        <Suspense>
          <SchemaForm
            schema={record(data.schema)}
            submit={t('send')}
            buttons={cancel}
            onSubmit={async (values) => reply(values)}
          />
        </Suspense>
      ) : (
        <Form<'value'>
          submit={t('send')}
          buttons={cancel}
          onSubmit={async ({ value }) => reply(value)}
        >
          <Control label={title} data={data} />
        </Form>
      )}
    </Dialog>
  );
}

function Control({ label, data }: { label: string; data: Fields }): ReactNode {
  const common = { name: 'value', 'aria-label': label, defaultValue: text(data.value) };
  if (Array.isArray(data.options) && data.options.length > 0) {
    const options = data.options.map((one: unknown) => {
      const value = text(one) || text(record(one).value);
      return [value, text(record(one).label) || value] as const;
    });
    return <Select {...common} options={Object.fromEntries(options)} />;
  }
  const placeholder = text(data.placeholder);
  if (data.type === 'textarea') return <Textarea {...common} placeholder={placeholder} />;
  const type = data.type === 'password' ? 'password' : 'text';
  return <Input {...common} type={type} autoComplete="off" placeholder={placeholder} />;
}
