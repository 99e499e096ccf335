import type { LucideIcon } from 'lucide-react';

import type { Session } from './session.ts';

/** A link in the sidebar. Hiding one is a courtesy: the API decides who may do what. */
export interface Destination {
  to: string;
  label: string;
  icon: LucideIcon;
  roles: Session['role'][];
}
