import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';

import { words } from '../../i18n/words.ts';
import { OUTCOME_NAMES } from '../../turns/outcome-badge.tsx';
import { Button, LinkButton } from '../../ui/button.tsx';
import { Field, Input, Select } from '../../ui/fields.tsx';
import { common } from '../parts/texts.ts';
import { t } from './texts.ts';

const NAMES = ['email', 'plugin_id', 'action', 'outcome', 'turn_id', 'since', 'until'] as const;
const USUAL_ACTIONS = [
  'tool.run',
  'filter.run',
  'pipe.run',
  'action.run',
  'model.call',
  'turn.refuse',
  'auth.signin',
  'sandbox.connect',
];
const MINUTE_MS = 60_000;

export type Filter = Partial<Record<(typeof NAMES)[number], string>>;

/** The address holds the filter, under the API's own names. */
export function useFilter(): Filter {
  const [params] = useSearchParams();
  return Object.fromEntries(
    NAMES.map((name) => [name, params.get(name)]).filter(([, value]) => value),
  );
}

export function Filters({ onApply }: { onApply: () => void }): ReactNode {
  const filter = useFilter();
  const [params, setParams] = useSearchParams();
  const apply = (form: HTMLFormElement): void => {
    const values = new FormData(form);
    const given = NAMES.flatMap((name): [string, string][] => {
      const value = (values.get(name) as string).trim();
      if (!value) return [];
      return [[name, name === 'since' || name === 'until' ? new Date(value).toISOString() : value]];
    });
    // The same search once more asks for what is new.
    if (String(new URLSearchParams(given)) === String(params)) onApply();
    else setParams(given);
  };
  return (
    <form
      key={String(params)}
      aria-label={t('filters')}
      className="grid grid-cols-2 items-end gap-3 lg:grid-cols-4"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
    >
      <Field label={words('email')}>
        <Input name="email" defaultValue={filter.email} />
      </Field>
      <Field label={common('plugin')}>
        <Input name="plugin_id" defaultValue={filter.plugin_id} />
      </Field>
      <Field label={t('action')}>
        <Input name="action" list="usual-actions" defaultValue={filter.action} />
      </Field>
      <Field label={t('outcome')}>
        <Select
          name="outcome"
          options={{ '': t('any'), ...OUTCOME_NAMES }}
          defaultValue={filter.outcome}
        />
      </Field>
      <Field label={t('from')}>
        <Input name="since" type="datetime-local" defaultValue={localTime(filter.since)} />
      </Field>
      <Field label={t('to')}>
        <Input name="until" type="datetime-local" defaultValue={localTime(filter.until)} />
      </Field>
      <Field label={t('turn')}>
        <Input name="turn_id" defaultValue={filter.turn_id} />
      </Field>
      <div className="flex gap-2">
        <Button type="submit" look="primary">
          {t('apply')}
        </Button>
        {params.size > 0 && (
          <LinkButton look="quiet" to=".">
            {t('clear')}
          </LinkButton>
        )}
      </div>
      <datalist id="usual-actions">
        {USUAL_ACTIONS.map((action) => (
          <option key={action}>{action}</option>
        ))}
      </datalist>
    </form>
  );
}

/** As a `datetime-local` field takes it: the reader's wall clock, with no zone. */
function localTime(instant = ''): string {
  const time = new Date(instant);
  if (Number.isNaN(time.getTime())) return '';
  return new Date(time.getTime() - time.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}
