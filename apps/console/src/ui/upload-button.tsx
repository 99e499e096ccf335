import { Upload } from 'lucide-react';
import { type ReactNode, useRef } from 'react';

import { Button } from './button.tsx';

interface UploadButtonProps {
  accept?: string;
  busy?: boolean;
  onChoose: (files: File[]) => void;
  children: ReactNode;
}

export function UploadButton({ accept, busy, onChoose, children }: UploadButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} busy={busy} onClick={() => input.current!.click()}>
        {children}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={accept}
        onChange={({ target }) => {
          if (target.files?.length) onChoose([...target.files]);
          target.value = '';
        }}
      />
    </>
  );
}
