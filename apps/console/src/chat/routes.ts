import { FlaskConical, SquarePen } from 'lucide-react';
import { createElement, lazy, type ReactNode, Suspense } from 'react';
import type { RouteObject } from 'react-router';

import type { Destination } from '../session/destination.ts';
import { labels } from './labels.ts';

export const chatRoutes: RouteObject[] = [
  { index: true, lazy: () => import('./conversation/new-chat-page.tsx') },
  { path: 'c/:id', lazy: () => import('./conversation/chat-page.tsx') },
  { path: 'playground', lazy: () => import('./conversation/playground-page.tsx') },
  { path: 'turns/:id', lazy: () => import('../turns/turn-page.tsx') },
];

export const chatDestinations: Destination[] = [
  { to: '/', label: labels('newChat'), icon: SquarePen, roles: ['admin', 'author', 'user'] },
  {
    to: '/playground',
    label: labels('playground'),
    icon: FlaskConical,
    roles: ['admin', 'author'],
  },
];

const SavedChats = lazy(() => import('./sidebar/saved-chats.tsx'));

export function ChatSidebar(): ReactNode {
  return createElement(Suspense, null, createElement(SavedChats));
}
