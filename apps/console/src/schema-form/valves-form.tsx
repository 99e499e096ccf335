import { useQuery } from '@tanstack/react-query';
import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { api, type Form, http } from '../api/client.ts';
import { revisionQuery } from '../api/revisions.ts';
import { words } from '../i18n/words.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { SchemaForm } from './schema-form.tsx';
import { t } from './texts.ts';

interface ValvesFormProps {
  kind: 'tools' | 'functions' | 'pipelines';
  id: string;
  /** The caller's own `UserValves`, rather than the plugin's `Valves`. */
  own?: boolean;
  /** The position of a pipeline's server among the connections. */
  urlIdx?: number;
  buttons?: ReactNode;
  onDone?: () => void;
}

export function ValvesForm({ kind, id, own, urlIdx, buttons, onDone }: ValvesFormProps): ReactNode {
  const path =
    kind === 'pipelines'
      ? '/api/v1/pipelines/{id}/valves'
      : (`/api/v1/${kind}/id/{id}/valves${own ? '/user' : ''}` as const);
  const params = { path: { id }, query: { urlIdx: urlIdx! } };
  const spec = api.useQuery('get', `${path}/spec`, { params }, { refetchOnWindowFocus: false });
  const stored = useQuery(revisionQuery([path, params], () => http.GET(path, { params })));
  const nothing = <Empty icon={SlidersHorizontal} title={t('noValves')} />;
  return (
    <Loaded query={spec}>
      {(schema) =>
        schema ? (
          <Loaded query={stored}>
            {({ value, headers }) => (
              <SchemaForm
                key={headers['if-match']}
                {...{ schema, buttons }}
                stored={value}
                onSubmit={async (_, changes) => {
                  const body = changes as Form<`${typeof path}/update`>;
                  await http.POST(`${path}/update`, { params, headers, body });
                  toast.success(words('saved'));
                  onDone?.();
                }}
              />
            )}
          </Loaded>
        ) : (
          nothing
        )
      }
    </Loaded>
  );
}
