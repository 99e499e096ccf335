import type { ReactNode } from 'react';

/** Most are black drawings, so in the dark theme they lie on a light ground. */
export function PluginIcon({ src }: { src: string }): ReactNode {
  return (
    <img
      src={src}
      alt=""
      className="size-5 shrink-0 rounded bg-[light-dark(transparent,#d4d4d8)] object-contain p-0.5"
    />
  );
}
