import type { ReactNode } from 'react';

import logo from './logo.svg';

export function Brand(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <img src={logo} alt="" className="size-6" />
      Penstock
    </span>
  );
}
