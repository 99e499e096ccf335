import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { words } from '../i18n/words.ts';
import { IconButton } from './button.tsx';

export function CopyButton({ text, className }: { text: string; className?: string }): ReactNode {
  const copy = async (): Promise<void> => navigator.clipboard.writeText(text);
  return (
    <IconButton
      icon={Copy}
      label={words('copy')}
      className={className}
      onClick={() => toast.promise(copy, { success: words('copied'), error: String })}
    />
  );
}
