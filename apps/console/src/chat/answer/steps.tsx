import { Check, CircleAlert, Code, LoaderCircle, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';

import { CodeBlock } from '../../markdown/code-block.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { type Fields, pretty, record, records, text } from '../fields.ts';
import { t } from '../texts.ts';
import { Files } from './files.tsx';

const MAX_EARLIER = 100;

const SPINNER = <LoaderCircle className="size-4 shrink-0 motion-safe:animate-spin" />;

/** The latest status, which opens to those before it. */
export function Statuses({ history, isLive }: { history: unknown; isLive: boolean }): ReactNode {
  const all = records(history);
  const shown = all.filter((one) => !one.hidden && text(one.description));
  const latest = shown.at(-1);
  if (!latest || all.at(-1)!.hidden) return null;
  const line = (
    <>
      {isLive && !latest.done ? SPINNER : <Check className="size-4 shrink-0" />}
      <output className="min-w-0 wrap-anywhere">{text(latest.description)}</output>
    </>
  );
  if (shown.length === 1) return <p className="text-muted flex items-center gap-1.5">{line}</p>;
  return (
    <Disclosure summary={line}>
      <ol className="text-muted grid gap-1 wrap-anywhere">
        {shown.slice(-MAX_EARLIER - 1, -1).map((one, at) => (
          <li key={at}>{text(one.description)}</li>
        ))}
      </ol>
    </Disclosure>
  );
}

export function ToolUse({ use, isLive }: { use: Fields; isLive: boolean }): ReactNode {
  const hasResult = use.content !== undefined;
  const Icon = use.failed ? CircleAlert : Wrench;
  const summary = (
    <>
      {isLive && !hasResult ? SPINNER : <Icon className="size-4 shrink-0" />}
      <span className="truncate font-mono text-[0.8125rem]">{text(use.name)}</span>
      {use.failed === true && <Badge tone="danger">{t('failed')}</Badge>}
    </>
  );
  return (
    <Disclosure summary={summary}>
      <CodeBlock caption={t('arguments')} language="json" code={pretty(use.arguments)} />
      {hasResult && <CodeBlock caption={t('result')} code={pretty(use.content)} />}
    </Disclosure>
  );
}

export function CodeRun({ run }: { run: Fields }): ReactNode {
  const { output, error, files } = record(run.result);
  const summary = (
    <>
      <Code className="size-4 shrink-0" />
      <span className="truncate">{text(run.name) || t('code')}</span>
      {Boolean(error) && <Badge tone="danger">{t('failed')}</Badge>}
    </>
  );
  const printed = [text(output), text(error)].join('\n').trim();
  return (
    <Disclosure summary={summary}>
      <CodeBlock language={text(run.language)} code={text(run.code)} />
      {printed && <CodeBlock caption={t('result')} code={printed} />}
      <Files files={files} />
    </Disclosure>
  );
}
