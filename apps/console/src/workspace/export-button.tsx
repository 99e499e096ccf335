import { Download } from 'lucide-react';
import type { ReactNode } from 'react';

import { download } from '../api/download.ts';
import { words } from '../i18n/words.ts';
import { Button } from '../ui/button.tsx';

export function ExportButton({
  collection,
}: {
  collection: 'tools' | 'functions' | 'models';
}): ReactNode {
  return (
    <Button
      icon={Download}
      onClick={() => download(`/api/v1/${collection}/export`, `${collection}.json`)}
    >
      {words('exportAll')}
    </Button>
  );
}
