import { CircleStop, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';

import { language } from '../../i18n/language.ts';
import { Markdown, Reasoning } from '../../markdown/markdown.tsx';
import { Notice } from '../../ui/notice.tsx';
import { contentOf, type Fields, record, records, text, texts } from '../fields.ts';
import type { LiveTurn } from '../live/live-turn.ts';
import { Store, useStore } from '../live/store.ts';
import { t } from '../texts.ts';
import { Citations } from './citations.tsx';
import { Embed } from './embed.tsx';
import { Files } from './files.tsx';
import { CodeRun, Statuses, ToolUse } from './steps.tsx';

const NOTE = 'text-muted flex items-center gap-1.5 [&>svg]:size-4 [&>svg]:shrink-0';
const NOTHING = new Store<Fields | undefined>(undefined);

/** One component for both, so that what the reader has opened stays open once the turn is saved. */
export function AnswerBody({ saved = {}, turn }: { saved?: Fields; turn?: LiveTurn }): ReactNode {
  const message = useStore(turn?.message ?? NOTHING) ?? saved;
  const isLive = turn !== undefined && !message.done;
  const [content, reasoning] = [contentOf(message), text(message.reasoning)];
  const error = text(message.error) || text(record(message.error).content);
  return (
    <div aria-busy={isLive} className="grid grid-cols-1 gap-2">
      <Statuses history={message.statusHistory} isLive={isLive} />
      {reasoning && <Reasoning text={reasoning} isGrowing={isLive && !content} />}
      {records(message.toolUses).map((use, at) => (
        <ToolUse key={at} use={use} isLive={isLive} />
      ))}
      {records(message.code_executions).map((run, at) => (
        <CodeRun key={at} run={run} />
      ))}
      <Markdown text={content} isGrowing={isLive} />
      {isLive && !content && <Waiting heldBy={records(message.heldBy)} />}
      {/* The latest comes first, and a frame must keep its place when another is added. */}
      {texts(message.embeds)
        .toReversed()
        .map((html, at) => (
          <Embed key={at + html} html={html} />
        ))}
      <Files files={message.files} />
      <Citations sources={message.sources} />
      {error && <Notice tone="danger">{error}</Notice>}
      {message.stopped === true && (
        <p className={NOTE}>
          <CircleStop />
          {t('stopped')}
        </p>
      )}
    </div>
  );
}

function Waiting({ heldBy }: { heldBy: Fields[] }): ReactNode {
  if (heldBy.length === 0) {
    return (
      <output aria-label={t('waiting')} className="flex h-6 items-center">
        <span className="bg-muted size-2.5 rounded-full motion-safe:animate-pulse" />
      </output>
    );
  }
  const names = new Intl.ListFormat(language).format(heldBy.map(({ name }) => text(name)));
  return (
    <output className={NOTE}>
      <ShieldCheck className="text-accent motion-safe:animate-pulse" />
      {t('held', { names, count: heldBy.length })}
    </output>
  );
}
