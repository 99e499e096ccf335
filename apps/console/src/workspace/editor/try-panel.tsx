import { useQuery } from '@tanstack/react-query';
import { Play, Square } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { toast } from 'sonner';

import { api } from '../../api/client.ts';
import type { LiveTurn } from '../../chat/live/live-turn.ts';
import { PlaygroundAnswer, playgroundTurn } from '../../chat/live/playground-turn.tsx';
import { modelsQuery } from '../../chat/queries.ts';
import { CodeBlock } from '../../markdown/code-block.tsx';
import { Button } from '../../ui/button.tsx';
import { Field, Select, Textarea } from '../../ui/fields.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { LogLines } from '../plugins/log-lines.tsx';
import { type Plugin, useIsAdmin } from '../plugins/plugin.ts';
import { DeniedHosts } from '../policy/egress.tsx';
import { isOfPipe, providersFirst } from '../presets/preset.ts';
import { t } from './texts.ts';
import { type Attempt, requestFor, type Subject } from './try-request.ts';

const REFRESH_MS = 3000;

export function TryPanel({ plugin, trial }: Subject): ReactNode {
  const { type } = trial ?? plugin;
  const obstacle = type === 'event' ? t('notTriable') : !trial && !plugin.is_active && t('isOff');
  return (
    <Section title={t('tryIt')} description={t(trial ? 'trialHint' : 'tryHint')}>
      {obstacle ? <Notice>{obstacle}</Notice> : <Bench {...{ plugin, trial }} />}
    </Section>
  );
}

function Bench({ plugin, trial }: Subject): ReactNode {
  const [models, isAdmin] = [useQuery(modelsQuery), useIsAdmin()];
  const [runs, setRuns] = useState<{ turn: LiveTurn; count: number; isOver?: boolean }>();
  const [returned, setReturned] = useState<unknown>();
  const turn = runs?.turn;
  useEffect(() => () => turn?.hangUp(), [turn]);
  const { type } = trial ?? plugin;

  const run = (form: HTMLFormElement): void => {
    const attempt = Object.fromEntries(new FormData(form)) as unknown as Attempt;
    const [body, path] = requestFor({ plugin, trial }, attempt);
    setReturned(undefined);
    const next = {
      turn: playgroundTurn(
        body,
        path,
        (event) => event.type === 'action:result' && setReturned(event.data),
      ),
      count: (runs?.count ?? 0) + 1,
    };
    setRuns(next);
    void next.turn.ended.then(() =>
      setRuns((latest) => (latest === next ? { ...next, isOver: true } : latest)),
    );
  };

  return (
    <Loaded query={models}>
      {({ data }) => {
        const own = data.filter((model) => isOfPipe(model, plugin));
        const offered =
          type !== 'pipe' ? providersFirst(data) : own.length > 0 || !trial ? own : [plugin];
        if (offered.length === 0) return <Notice>{t('noModels')}</Notice>;
        return (
          <>
            {type === 'filter' && !trial && !plugin.is_global && <Notice>{t('notGlobal')}</Notice>}
            <form
              className="grid grid-cols-1 gap-3"
              onSubmit={(event) => {
                event.preventDefault();
                try {
                  run(event.currentTarget);
                } catch (error) {
                  toast.error(t('trialValves'), { description: (error as Error).message });
                }
              }}
            >
              <Field label={t('model')}>
                <Select name="model" options={optionsOf(offered)} />
              </Field>
              {type === 'action' && (
                <Field label={t('button')}>
                  <Select name="button" options={optionsOf(plugin.buttons ?? [plugin])} />
                </Field>
              )}
              <Field label={t(type === 'action' ? 'answer' : 'message')}>
                <Textarea name="message" required />
              </Field>
              {trial && (
                <Field label={t('trialValves')}>
                  <Textarea
                    name="valves"
                    rows={1}
                    placeholder="JSON"
                    className="min-h-8 font-mono"
                  />
                </Field>
              )}
              <div className="flex gap-2">
                <Button type="submit" icon={Play} busy={runs && !runs.isOver}>
                  {t('run')}
                </Button>
                {runs && !runs.isOver && (
                  <Button icon={Square} onClick={() => runs.turn.hangUp()}>
                    {t('stop')}
                  </Button>
                )}
              </div>
            </form>
            {runs && (
              <div key={runs.count} className="grid grid-cols-1 gap-3 border-t pt-3">
                <PlaygroundAnswer turn={runs.turn} />
                {returned != null && (
                  <CodeBlock
                    language="json"
                    caption={t('returned')}
                    code={JSON.stringify(returned, null, 2)}
                  />
                )}
                {runs.isOver && isAdmin && !trial && <DeniedHosts plugin={plugin} />}
                {runs.isOver && (trial || plugin.write_access) && (
                  <Printed plugin={plugin} version={trial?.id} turn={runs.turn.id} />
                )}
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

/** Workers report what was printed a moment after the turn. */
function Printed({
  plugin,
  version,
  turn,
}: {
  plugin: Plugin;
  version?: string;
  turn?: string;
}): ReactNode {
  const path = version
    ? (`${plugin.root}/versions/{version}/logs` as const)
    : (`${plugin.root}/logs` as const);
  const params = { path: { id: plugin.id, version: version ?? '' } };
  const { data } = api.useQuery(
    'get',
    path,
    { params },
    { refetchInterval: REFRESH_MS, staleTime: 0 },
  );
  const lines = data?.items.filter((line) => line.turn_id === turn) ?? [];
  return lines.length > 0 && <LogLines lines={lines} />;
}

function optionsOf(list: { id: string; name: string }[]): Record<string, string> {
  return Object.fromEntries(list.map(({ id, name }) => [id, name]));
}
