import { ChartGantt, ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';

import type { Answer } from '../../api/client.ts';
import { formatDuration } from '../../i18n/format.ts';
import { CodeBlock } from '../../markdown/code-block.tsx';
import { OutcomeBadge } from '../../turns/outcome-badge.tsx';
import { LinkButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Fact } from '../../ui/fact.tsx';
import { Time } from '../../ui/time.tsx';
import { common } from '../parts/texts.ts';
import { t } from './texts.ts';

export type AuditRecord = Answer<'get', '/api/v1/audit'>['items'][number];

export function RecordDialog({
  record,
  onClose,
}: {
  record: AuditRecord;
  onClose: () => void;
}): ReactNode {
  const { actor, duration_ms: duration } = record;
  const turn = record.turn_id && encodeURIComponent(record.turn_id);
  const code = (text?: string | null): ReactNode => text && <code className="text-xs">{text}</code>;
  const facts: [string, ReactNode][] = [
    [t('user'), actor?.email ?? 'Penstock'],
    [t('origin'), actor && [actor.role, actor.auth, actor.ip].join(' · ')],
    [t('delegate'), actor?.delegate?.email],
    [common('key'), code(actor?.key_id)],
    [common('plugin'), record.plugin_id],
    [t('hook'), record.hook],
    [t('duration'), duration === null ? null : formatDuration(duration)],
    [t('sequence'), record.sequence],
    [t('id'), code(record.id)],
    [t('trace'), code(record.trace_id)],
    [common('version'), code(record.plugin_version)],
    [t('digest'), code(record.digest)],
  ];
  return (
    <Dialog wide title={record.action} onClose={onClose}>
      <div className="flex items-center gap-2">
        <OutcomeBadge outcome={record.outcome} />
        <Time at={record.time} exact />
      </div>
      <dl className="grid grid-cols-1 gap-x-8 gap-y-3 sm:grid-cols-2">
        {facts.map(
          ([name, value]) =>
            value && (
              <Fact key={name} name={name}>
                {value}
              </Fact>
            ),
        )}
      </dl>
      {turn && (
        <div className="flex flex-wrap gap-2">
          <LinkButton icon={ListFilter} to={`?turn_id=${turn}`} onClick={onClose}>
            {t('sameTurn')}
          </LinkButton>
          <LinkButton look="primary" icon={ChartGantt} to={`/turns/${turn}`}>
            {t('openTurn')}
          </LinkButton>
        </div>
      )}
      {Object.keys(record.detail).length > 0 && (
        <CodeBlock
          language="json"
          caption={t('detail')}
          code={JSON.stringify(record.detail, null, 2)}
        />
      )}
    </Dialog>
  );
}
