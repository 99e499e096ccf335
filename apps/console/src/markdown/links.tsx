import { ImageOff } from 'lucide-react';
import type { ReactNode } from 'react';

import { t } from './texts.ts';

const UPLOAD = /^\/api\/v1\/files\/[\w-]+\/content$/;

export const isWebAddress = (url: string): boolean => /^https?:\/\/\S+$/i.test(url);
export const isUpload = (url: string): boolean => UPLOAD.test(url);

/** Loading any other address could carry the conversation to someone, or act in the user's name. */
export const isLocalImage = (url: string): boolean =>
  url.startsWith('data:image/') || isUpload(url);

/** What is not an address of the web, of mail or of an upload stays text. */
export function OutsideLink({
  href = '',
  children,
}: {
  href?: string;
  children?: ReactNode;
}): ReactNode {
  if (!isWebAddress(href) && !isUpload(href) && !href.startsWith('mailto:')) return children;
  return (
    <a
      href={href}
      title={href}
      target="_blank"
      rel="noreferrer"
      className="text-accent underline underline-offset-2 wrap-anywhere"
    >
      {children}
    </a>
  );
}

export function Picture({ src = '', alt = '' }: { src?: string; alt?: string }): ReactNode {
  if (isLocalImage(src)) {
    return <img src={src} alt={alt} className="max-h-96 max-w-full rounded-lg border" />;
  }
  const host = isWebAddress(src) && URL.canParse(src) && new URL(src).host;
  return (
    <OutsideLink href={src}>
      <ImageOff className="mr-1 inline size-4 align-text-bottom" />
      {alt || t('image')}
      {host && ` (${t('openAt', { host })})`}
    </OutsideLink>
  );
}
