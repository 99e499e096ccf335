import { FileText, Library, LoaderCircle, X } from 'lucide-react';
import type { ReactNode } from 'react';

import { isLocalImage, isUpload, OutsideLink, Picture } from '../../markdown/links.tsx';
import { type Fields, records, text } from '../fields.ts';
import { t } from '../texts.ts';

export function Files({ files }: { files: unknown }): ReactNode {
  const entries = records(files);
  if (entries.length === 0) return null;
  return (
    <div className="flex flex-wrap items-end gap-2">
      {entries.map((file, at) => {
        const url = addressOf(file);
        const isImage = file.type === 'image' || /^image\/(?!svg)/.test(text(file.content_type));
        return isImage && isLocalImage(url) ? (
          <Picture key={at} src={url} alt={text(file.name)} />
        ) : (
          <Chip key={at} file={file} url={url} />
        );
      })}
    </div>
  );
}

interface ChipProps {
  file: Fields;
  url?: string;
  busy?: boolean;
  onRemove?: () => void;
}

export function Chip({ file, url = '', busy, onRemove }: ChipProps): ReactNode {
  const name = text(file.name) || t('file');
  const Icon = busy ? LoaderCircle : file.type === 'collection' ? Library : FileText;
  return (
    <span className="bg-raised flex h-8 max-w-64 items-center gap-1.5 rounded-md border px-2">
      <Icon className={`text-muted size-4 shrink-0 ${busy ? 'animate-spin' : ''}`} />
      <span className="truncate">
        {isUpload(url) || url.startsWith('data:') ? (
          <a href={url} download={name} className="hover:underline">
            {name}
          </a>
        ) : (
          <OutsideLink href={url}>{name}</OutsideLink>
        )}
      </span>
      {onRemove && (
        <button
          type="button"
          aria-label={t('removeNamed', { name })}
          onClick={onRemove}
          className="text-muted hover:text-ink -mr-1 rounded p-1"
        >
          <X className="size-4" />
        </button>
      )}
    </span>
  );
}

function addressOf({ url, id, type }: Fields): string {
  return text(url) || (type === 'file' && text(id) && `/api/v1/files/${text(id)}/content`) || '';
}
