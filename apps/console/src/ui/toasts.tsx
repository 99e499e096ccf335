import type { CSSProperties, ReactNode } from 'react';
import { Toaster } from 'sonner';

import { words } from '../i18n/words.ts';

const COLOURS = {
  '--normal-bg': 'var(--color-raised)',
  '--normal-border': 'var(--color-line)',
  '--normal-text': 'var(--color-ink)',
  fontFamily: 'inherit',
} as CSSProperties;

export function Toasts(): ReactNode {
  return (
    <Toaster position="top-center" style={COLOURS} containerAriaLabel={words('notifications')} />
  );
}
