import { BookOpen, Box, SquareFunction, Wrench } from 'lucide-react';
import { redirect, type RouteObject } from 'react-router';

import type { Destination } from '../session/destination.ts';
import { labels } from './labels.ts';

const pluginRoutes: RouteObject[] = [
  { index: true, lazy: () => import('./plugins/list-page.tsx') },
  // No id has a hyphen.
  { path: 'new-plugin', lazy: () => import('./editor/new-page.tsx') },
  {
    path: ':id',
    lazy: () => import('./plugins/plugin-page.tsx'),
    children: [
      { index: true, lazy: () => import('./editor/code-tab.tsx') },
      { path: 'valves', lazy: () => import('./plugins/valves-tab.tsx') },
      { path: 'logs', lazy: () => import('./plugins/logs-tab.tsx') },
      { path: 'versions', lazy: () => import('./versions/versions-tab.tsx') },
      { path: 'versions/:version', lazy: () => import('./versions/version-page.tsx') },
      { path: 'policy', lazy: () => import('./policy/policy-tab.tsx') },
    ],
  },
];

export const workspaceRoutes: RouteObject[] = [
  {
    path: 'workspace',
    children: [
      { index: true, loader: () => redirect('/workspace/tools') },
      { path: 'tools', children: pluginRoutes },
      { path: 'functions', children: pluginRoutes },
      { path: 'models', lazy: () => import('./presets/presets-page.tsx') },
      { path: 'knowledge', lazy: () => import('./knowledge/bases-page.tsx') },
      { path: 'knowledge/:id', lazy: () => import('./knowledge/base-page.tsx') },
    ],
  },
];

const AUTHORS: Destination['roles'] = ['admin', 'author'];

export const workspaceDestinations: Destination[] = [
  { to: '/workspace/tools', label: labels('tools'), icon: Wrench, roles: AUTHORS },
  { to: '/workspace/functions', label: labels('functions'), icon: SquareFunction, roles: AUTHORS },
  { to: '/workspace/models', label: labels('models'), icon: Box, roles: AUTHORS },
  {
    to: '/workspace/knowledge',
    label: labels('knowledge'),
    icon: BookOpen,
    roles: [...AUTHORS, 'user'],
  },
];
