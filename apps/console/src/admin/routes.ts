import {
  ChartColumn,
  ClipboardCheck,
  Cpu,
  KeyRound,
  Package,
  Plug,
  ScrollText,
  Server,
  ToolCase,
  User,
  Users,
} from 'lucide-react';
import { redirect, type RouteObject } from 'react-router';

import { words } from '../i18n/words.ts';
import type { Destination } from '../session/destination.ts';
import { labels } from './labels.ts';

export const adminRoutes: RouteObject[] = [
  { path: 'account', lazy: () => import('../account/account-page.tsx') },
  {
    path: 'admin',
    children: [
      { index: true, loader: () => redirect('overview'), element: null },
      { path: 'overview', lazy: () => import('./overview/overview-page.tsx') },
      { path: 'connections', lazy: () => import('./connections/connections-page.tsx') },
      { path: 'connections/:at/pipelines', lazy: () => import('./connections/pipelines-page.tsx') },
      { path: 'tool-servers', lazy: () => import('./tool-servers/servers-page.tsx') },
      { path: 'built-in-tools', lazy: () => import('./built-ins/built-ins-page.tsx') },
      { path: 'users', lazy: () => import('./people/users-page.tsx') },
      { path: 'groups', lazy: () => import('./people/groups-page.tsx') },
      { path: 'groups/:id', lazy: () => import('./people/group-page.tsx') },
      { path: 'keys', lazy: () => import('./people/keys-page.tsx') },
      { path: 'queue', lazy: () => import('./governance/queue-page.tsx') },
      { path: 'inventory', lazy: () => import('./governance/inventory-page.tsx') },
      { path: 'inventory/reviews/:id', lazy: () => import('./governance/review-page.tsx') },
      { path: 'workers', lazy: () => import('./workers/workers-page.tsx') },
      { path: 'audit', lazy: () => import('./audit/audit-page.tsx') },
    ],
  },
];

const roles: Destination['roles'] = ['admin'];

export const adminDestinations: Destination[] = [
  { to: '/admin/overview', label: labels('overview'), icon: ChartColumn, roles },
  { to: '/admin/connections', label: labels('connections'), icon: Plug, roles },
  { to: '/admin/tool-servers', label: labels('toolServers'), icon: Server, roles },
  { to: '/admin/built-in-tools', label: labels('builtIns'), icon: ToolCase, roles },
  { to: '/admin/users', label: labels('users'), icon: User, roles },
  { to: '/admin/groups', label: labels('groups'), icon: Users, roles },
  { to: '/admin/keys', label: words('apiKeys'), icon: KeyRound, roles },
  { to: '/admin/queue', label: labels('queue'), icon: ClipboardCheck, roles },
  { to: '/admin/inventory', label: labels('inventory'), icon: Package, roles },
  { to: '/admin/workers', label: labels('workers'), icon: Cpu, roles },
  { to: '/admin/audit', label: labels('audit'), icon: ScrollText, roles: ['admin', 'auditor'] },
];
