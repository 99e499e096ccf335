import { ChartNoAxesGantt, ChevronLeft, ChevronRight, Pencil, RefreshCw, Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { words } from '../../i18n/words.ts';
import { Button, IconButton, LinkButton } from '../../ui/button.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Textarea } from '../../ui/fields.tsx';
import { AnswerBody } from '../answer/answer-body.tsx';
import { Files } from '../answer/files.tsx';
import { isSubmission } from '../composer/composer.tsx';
import { contentOf, type Fields, text } from '../fields.ts';
import { newMessage } from '../live/conversation.ts';
import type { LiveTurn } from '../live/live-turn.ts';
import { PluginIcon } from '../plugin-icon.tsx';
import type { Message, Model } from '../queries.ts';
import { t } from '../texts.ts';
import type { Tree } from './branch.ts';

export interface Commands {
  ask: (question: Message) => void;
  press: (action: string, answer: Message) => void;
  /** Shows the branch that goes through this message. */
  show: (message: string) => void;
}

interface RowProps {
  message: Message;
  tree: Tree;
  /** Absent while the chat is busy, and in someone else's. */
  commands?: Commands;
}

export function QuestionRow(props: RowProps): ReactNode {
  const { message, commands } = props;
  const [edited, setEdited] = useState<string>();
  if (edited !== undefined) {
    const submit = (): void => {
      if (!commands || !edited.trim()) return;
      setEdited(undefined);
      commands.ask(newMessage('user', message.parentId, { content: edited, files: message.files }));
    };
    return (
      <div className="grid gap-2 p-0.5">
        <Textarea
          ref={focus}
          aria-label={t('editMessage')}
          value={edited}
          onChange={({ target }) => setEdited(target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Escape') setEdited(undefined);
            if (isSubmission(event)) submit();
          }}
        />
        <div className="flex justify-end gap-2">
          <Button onClick={() => setEdited(undefined)}>{words('cancel')}</Button>
          <Button look="primary" disabled={!commands} onClick={submit}>
            {t('send')}
          </Button>
        </div>
      </div>
    );
  }
  return (
    <article aria-label={t('you')} className="group grid grid-cols-1 justify-items-end gap-1">
      <Asked question={message} />
      <div className="flex items-center">
        <div className="flex group-focus-within:opacity-100 group-hover:opacity-100 pointer-fine:opacity-0">
          <CopyButton text={contentOf(message)} />
          <IconButton
            icon={Pencil}
            label={words('edit')}
            disabled={!commands}
            onClick={() => setEdited(contentOf(message))}
          />
        </div>
        <Branches {...props} />
      </div>
    </article>
  );
}

export function Asked({ question }: { question: Fields }): ReactNode {
  return (
    <>
      <Files files={question.files} />
      <p className="bg-hover max-w-[85%] rounded-xl px-3.5 py-2 text-[0.9375rem] leading-relaxed wrap-anywhere whitespace-pre-wrap">
        {contentOf(question)}
      </p>
    </>
  );
}

export function AnswerRow(props: RowProps & { model?: Model; turn?: LiveTurn }): ReactNode {
  const { message, tree, commands, model, turn } = props;
  const question = tree.get(message.parentId);
  const name = model?.name ?? (text(message.model) || text(message.role));
  return (
    <article aria-label={t('answerOf', { name })} className="grid grid-cols-1 gap-1.5">
      <p className="text-muted truncate text-xs font-medium">{name}</p>
      <AnswerBody saved={message} turn={turn} />
      <div className={`-ml-2 flex flex-wrap items-center ${turn ? 'invisible' : ''}`}>
        <Branches {...props} />
        <CopyButton text={contentOf(message)} />
        {question?.role === 'user' && (
          <IconButton
            icon={RefreshCw}
            label={t('regenerate')}
            disabled={!commands}
            onClick={() => commands!.ask(question)}
          />
        )}
        {text(message.turn) && (
          <LinkButton
            look="quiet"
            icon={ChartNoAxesGantt}
            to={`/turns/${encodeURIComponent(text(message.turn))}`}
            aria-label={t('inspect')}
            title={t('inspect')}
            className="w-8 px-0"
          />
        )}
        {model?.actions.map((action) => (
          <Button
            key={action.id}
            look="quiet"
            icon={action.icon ? undefined : Zap}
            title={text(action.description)}
            disabled={!commands}
            onClick={() => commands!.press(action.id, message)}
            className="max-w-full px-2 text-xs"
          >
            {action.icon && <PluginIcon src={action.icon} />}
            <span className="truncate">{action.name}</span>
          </Button>
        ))}
      </div>
    </article>
  );
}

function Branches({ message, tree, commands }: RowProps): ReactNode {
  const siblings = tree.childrenOf(message.parentId);
  if (siblings.length < 2) return null;
  const at = siblings.indexOf(message.id);
  const step = (sibling?: string): { disabled: boolean; onClick: () => void } => ({
    disabled: !commands || !sibling,
    onClick: () => commands!.show(sibling!),
  });
  return (
    <span className="text-muted flex items-center text-xs tabular-nums">
      <IconButton icon={ChevronLeft} label={t('previousBranch')} {...step(siblings[at - 1])} />
      {at + 1}/{siblings.length}
      <IconButton icon={ChevronRight} label={t('nextBranch')} {...step(siblings[at + 1])} />
    </span>
  );
}

function focus(element: HTMLElement | null): void {
  element?.focus();
}
