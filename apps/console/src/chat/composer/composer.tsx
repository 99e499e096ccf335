import { ArrowUp, ChevronDown, Paperclip, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { toast } from 'sonner';

import { Button, IconButton } from '../../ui/button.tsx';
import { Picker } from '../../ui/picker.tsx';
import { Chip } from '../answer/files.tsx';
import { text } from '../fields.ts';
import { t } from '../texts.ts';
import { type Attachment, KnowledgePicker, useAttachments } from './attachments.tsx';
import type { Setup } from './setup.ts';
import { Switches } from './switches.tsx';

export interface Draft {
  content: string;
  files: Attachment[];
}

interface ComposerProps {
  setup: Setup;
  /** If it throws, the draft stays. */
  onSend: (draft: Draft) => unknown;
  /** Given while there is something to stop. */
  onStop?: () => unknown;
}

export function Composer({ setup, onSend, onStop }: ComposerProps): ReactNode {
  const [content, setContent] = useState('');
  const [isSending, setSending] = useState(false);
  const attachments = useAttachments();
  const [input, chooser] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  useEffect(() => input.current!.focus(), [input]);

  const files = attachments.entries;
  const isComplete = content.trim() !== '' && files.every(({ type }) => type !== 'uploading');
  const maySend = isComplete && setup.model && !setup.isLoading && !onStop && !isSending;
  const submit = async (): Promise<void> => {
    if (!maySend) return;
    setSending(true);
    await reporting(async () => {
      await onSend({ content, files });
      setContent('');
      attachments.clear();
    });
    setSending(false);
    input.current?.focus();
  };

  return (
    <div className="bg-raised border-edge has-[textarea:focus]:border-accent grid grid-cols-1 rounded-xl border p-2 shadow-xs">
      {files.length > 0 && (
        <div className="flex flex-wrap gap-1.5 pb-1">
          {files.map((file) => (
            <Chip
              key={file.id}
              file={{ ...file }}
              busy={file.type === 'uploading'}
              onRemove={() => attachments.remove(file.id)}
            />
          ))}
        </div>
      )}
      <textarea
        ref={input}
        aria-label={t('message')}
        placeholder={t('ask')}
        value={content}
        onChange={({ target }) => setContent(target.value)}
        onKeyDown={(event) => {
          if (event.key === 'Escape' && onStop) void reporting(onStop);
          if (isSubmission(event)) void submit();
        }}
        onPaste={({ clipboardData }) => {
          // A copied spreadsheet cell also comes as a picture of itself.
          if (!clipboardData.types.includes('text/plain')) attachments.upload(clipboardData.files);
        }}
        onDrop={(event) => {
          if (event.dataTransfer.files.length > 0) event.preventDefault();
          attachments.upload(event.dataTransfer.files);
        }}
        className="placeholder:text-muted field-sizing-content max-h-64 min-h-12 resize-none p-2 text-base outline-none sm:text-[0.9375rem]"
      />
      <div className="flex items-center gap-0.5">
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attachments.upload(target.files!);
            target.value = '';
          }}
        />
        <IconButton
          icon={Paperclip}
          label={t('attachFiles')}
          onClick={() => chooser.current!.click()}
        />
        <KnowledgePicker onChoose={attachments.add} />
        <Switches setup={setup} />
        <ModelPicker setup={setup} />
        {onStop ? (
          <IconButton
            look="plain"
            icon={Square}
            label={t('stop')}
            className="[&>svg]:size-3 [&>svg]:fill-current"
            onClick={() => void reporting(onStop)}
          />
        ) : (
          <IconButton
            look="primary"
            icon={ArrowUp}
            label={t('send')}
            disabled={!maySend}
            onClick={() => void submit()}
          />
        )}
      </div>
    </div>
  );
}

function ModelPicker({ setup: { models, model, chooseModel } }: { setup: Setup }): ReactNode {
  const choices = (models.data?.data ?? []).map(({ id, name, info, pipe }) => ({
    id,
    name,
    hint: text(info?.meta.description) || (pipe ? t('pipe') : undefined),
  }));
  const trigger = (
    <Button look="quiet" className="mr-1 ml-auto min-w-0 shrink px-2">
      <span className="sr-only">{t('model')}</span>
      <span className="truncate">{model?.name ?? (models.isPending ? '…' : t('chooseModel'))}</span>
      <ChevronDown className="size-4 shrink-0" />
    </Button>
  );
  return (
    <Picker
      label={t('model')}
      trigger={trigger}
      choices={choices}
      chosen={model?.id}
      onChoose={({ id }) => chooseModel(id)}
    />
  );
}

/** Enter, unless it has Shift or picks a character in an input method. It then types nothing. */
export function isSubmission(event: KeyboardEvent): boolean {
  const isPlain = event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing;
  if (isPlain) event.preventDefault();
  return isPlain;
}

export async function reporting(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    toast.error((error as Error).message);
  }
}
