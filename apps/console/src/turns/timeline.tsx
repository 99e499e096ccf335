import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import {
  Ban,
  CircleDot,
  Funnel,
  type LucideIcon,
  MessageCircleQuestion,
  Reply,
  Sparkles,
  Workflow,
  Wrench,
  Zap,
} from 'lucide-react';
import type { ReactNode } from 'react';

import { type Answer, api } from '../api/client.ts';
import { formatDuration } from '../i18n/format.ts';
import { Badge } from '../ui/badge.tsx';
import { classes } from '../ui/classes.ts';
import { Notice } from '../ui/notice.tsx';
import { Loaded } from '../ui/states.tsx';
import { ChangeOf } from './changes.tsx';
import { OutcomeBadge } from './outcome-badge.tsx';
import { t } from './texts.ts';

export type Turn = Answer<'get', '/api/v1/turns/{turn}'>;
type Step = Turn['steps'][number];

const POLL_MS = 1000;
const KINDS: Record<string, [string, LucideIcon] | undefined> = {
  'filter.run': [t('filter'), Funnel],
  'filter.decline': [t('switchedOff'), Funnel],
  'model.call': [t('model'), Sparkles],
  'pipe.run': [t('pipe'), Workflow],
  'tool.run': [t('tool'), Wrench],
  'action.run': [t('action'), Zap],
  'question.ask': [t('question'), MessageCircleQuestion],
  'question.answer': [t('reply'), Reply],
  'turn.refuse': [t('refused'), Ban],
};

/** It is read again for as long as a step has no outcome. */
export function useTurn(turn: string): UseQueryResult<Turn, unknown> {
  return useQuery({
    ...api.queryOptions('get', '/api/v1/turns/{turn}', { params: { path: { turn } } }),
    staleTime: 0,
    refetchInterval: ({ state }) =>
      state.data?.steps.some(({ outcome }) => outcome === 'started') === true && POLL_MS,
  });
}

export function lengthOf({ steps }: Turn): number {
  return Math.max(1, ...steps.map((step) => (step.start_ms ?? 0) + (step.duration_ms ?? 0)));
}

/** The steps of any turn that the user may see. It fits the width that it is given. */
export function TurnTimeline({ id }: { id: string }): ReactNode {
  return <Loaded query={useTurn(id)}>{(turn) => <Timeline turn={turn} />}</Loaded>;
}

export function Timeline({ turn }: { turn: Turn }): ReactNode {
  const length = lengthOf(turn);
  return (
    <>
      {!turn.is_complete && <Notice tone="caution">{t('incomplete')}</Notice>}
      <ol aria-label={t('timeline')} className="@container divide-y rounded-lg border">
        {turn.steps.map((step) => (
          <li key={step.id} className="grid grid-cols-1 gap-1.5 px-3 py-2">
            <Row step={step} length={length} />
            {step.error && step.start_ms !== null && (
              <p className="text-danger text-xs wrap-anywhere">
                <code>{step.error.code}</code> {step.error.message}
              </p>
            )}
            <ChangeOf turn={turn.id} step={step.id} />
          </li>
        ))}
      </ol>
    </>
  );
}

function Row({ step, length }: { step: Step; length: number }): ReactNode {
  const { start_ms: start, duration_ms: duration, outcome, plugin_version: version } = step;
  const [kind, Icon] = KINDS[step.action] ?? [step.action, CircleDot];
  const name = step.model ?? step.plugin_id;
  const wasSkipped = start === null && outcome !== 'started';
  const facts = [
    name && kind,
    step.hook !== 'pipe' && step.hook,
    step.task,
    step.tokens && t('tokens', { count: step.tokens }),
  ];
  return (
    <div className="grid grid-cols-[1fr_auto] items-center gap-x-4 gap-y-1.5 @2xl:grid-cols-[18rem_1fr_6rem]">
      <div className="flex min-w-0 items-center gap-2.5">
        <Icon className="text-muted size-4 shrink-0" />
        <div className="grid">
          <span className="truncate">
            <span className="font-medium">{name ?? kind}</span>{' '}
            {version && (
              <code title={t('version', { hash: version })} className="text-muted text-xs">
                {version.slice(0, 7)}
              </code>
            )}
          </span>
          <span className="text-muted truncate text-xs">{facts.filter(Boolean).join(' · ')}</span>
        </div>
      </div>
      <div className="text-muted flex items-center gap-2 text-xs tabular-nums @max-2xl:order-last @max-2xl:col-span-2">
        {start !== null && (
          <>
            <span
              title={t('startsAt', { time: formatDuration(start) })}
              className="w-16 shrink-0 text-right"
            >
              +{formatDuration(Math.round(start))}
            </span>
            <span className="bg-hover relative h-1.5 grow overflow-hidden rounded-full">
              <span
                style={{
                  left: `min(${(start / length) * 100}%, 100% - 4px)`,
                  width: `${((duration ?? 0) / length) * 100}%`,
                }}
                className={classes(
                  'absolute inset-y-0 min-w-1 rounded-full',
                  outcome === 'success' ? 'bg-accent' : 'bg-danger',
                )}
              />
            </span>
            <span className="text-ink w-16 shrink-0 text-right">
              {duration !== null && formatDuration(duration)}
            </span>
          </>
        )}
      </div>
      <div className="text-right">
        {wasSkipped ? <Badge>{t('notRun')}</Badge> : <OutcomeBadge outcome={outcome} />}
      </div>
    </div>
  );
}
