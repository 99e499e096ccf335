import { type ReactNode, useState } from 'react';
import { useParams } from 'react-router';

import { api } from '../../api/client.ts';
import { SourceView } from '../../code/source-view.tsx';
import { Select } from '../../ui/fields.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Time } from '../../ui/time.tsx';
import { usePlugin } from '../plugins/plugin.ts';
import { t as named } from '../plugins/texts.ts';
import { Decisions } from './decisions.tsx';
import { t } from './texts.ts';
import { askOf, nameOf, shortHash, StatusBadge, type Version } from './version.tsx';

export function Component(): ReactNode {
  const id = useParams().version!;
  return (
    <Loaded query={useVersion(id)}>
      {(version) => (
        <Section
          title={t('versionOne', { hash: shortHash(version) })}
          description={
            <span className="flex flex-wrap items-center gap-x-3 gap-y-1">
              <StatusBadge status={version.status} />
              {nameOf(version.author)}
              <Time at={version.created_at} />
            </span>
          }
          actions={<Decisions version={version} />}
        >
          <Remarks version={version} />
          <Comparison key={version.id + version.status} version={version} />
        </Section>
      )}
    </Loaded>
  );
}

/** It holds still while it is read, so that an approval names the comparison that was seen. */
function useVersion(version?: string): {
  data: Version | undefined;
  error: unknown;
  refetch: () => unknown;
} {
  const { root, id } = usePlugin();
  const params = { path: { id, version: version ?? '' } };
  const options = { enabled: Boolean(version), refetchOnWindowFocus: false, gcTime: 0 };
  return api.useQuery('get', `${root}/versions/{version}`, { params }, options);
}

/** What a reviewer would not learn from the code's changes. */
function Remarks({ version }: { version: Version }): ReactNode {
  const { decision, against, access, type, name, status } = version;
  const present = usePlugin();
  const listed = (heading: string, asks: object): string | false =>
    Object.keys(asks).length > 0 && [heading, ...Object.entries(asks).map(askOf)].join('\n');
  const cautions = [
    against &&
      against.type !== type &&
      t('newType', { before: named(against.type), after: named(type) }),
    against && against.lock_hash !== version.lock_hash && t('newPackages'),
    ...(status === 'pending'
      ? [
          name !== present.name && t('newName', { name }),
          listed(t('asks'), access.new),
          listed(t('unusable'), access.unusable),
        ]
      : []),
    ...version.warnings,
  ];
  return (
    <>
      {decision && (
        <Notice>
          {t(status === 'rejected' ? 'rejectedBy' : 'approvedBy', {
            name: nameOf(decision.reviewer),
          })}
          {' · '}
          <Time at={decision.at} />
          {decision.reason && <p className="text-ink">{decision.reason}</p>}
        </Notice>
      )}
      {cautions.map(
        (caution, at) =>
          caution && (
            <Notice key={at} tone="caution">
              {caution}
            </Notice>
          ),
      )}
    </>
  );
}

function Comparison({ version }: { version: Version }): ReactNode {
  const { root, params } = usePlugin();
  const { data: history } = api.useQuery('get', `${root}/versions`, { params });
  // Ids sort by time.
  const previous = history?.items.find(
    ({ id, status }) => id < version.id && ['live', 'replaced'].includes(status),
  );
  const live = version.status === 'live' ? undefined : version.against?.id;
  const options = {
    ...(live && { [live]: t('againstLive') }),
    ...(previous && previous.id !== live && { [previous.id]: t('againstPrevious') }),
    '': t('whole'),
  };
  const [chosen, choose] = useState<string>();
  const base = chosen ?? Object.keys(options)[0]!;
  const other = useVersion(base);

  const { content: source, findings } = version;
  const view = (original?: string): ReactNode => (
    <>
      {original === source && <Notice>{t('same')}</Notice>}
      <SourceView
        {...{ source, findings }}
        original={original === source ? undefined : original}
        className="max-h-[70dvh]"
      />
    </>
  );
  return (
    <>
      {Object.keys(options).length > 1 && (
        <Select
          aria-label={t('show')}
          className="w-fit"
          options={options}
          value={base}
          onChange={({ target }) => choose(target.value)}
        />
      )}
      {base ? <Loaded query={other}>{({ content }) => view(content)}</Loaded> : view()}
    </>
  );
}
