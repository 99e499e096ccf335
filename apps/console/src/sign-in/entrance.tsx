import type { ReactNode } from 'react';

import { Brand } from '../shell/brand.tsx';

export function Entrance({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="bg-panel grid min-h-dvh content-center justify-items-center gap-6 p-4 pb-[12vh]">
      <title>{`${title} · Penstock`}</title>
      <Brand />
      <div className="bg-canvas grid w-full max-w-sm gap-5 rounded-xl border p-6 shadow-xs [&_[type=submit]]:w-full">
        <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
        {children}
      </div>
    </main>
  );
}
