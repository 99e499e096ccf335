import type { RouteObject } from 'react-router';

import { adminRoutes } from './admin/routes.ts';
import { chatRoutes } from './chat/routes.ts';
import { requireSession } from './session/session.ts';
import { NotFound, RouteError } from './shell/route-error.tsx';
import { Shell } from './shell/shell.tsx';
import { Loading } from './ui/states.tsx';
import { workspaceRoutes } from './workspace/routes.ts';

/** A page's module exports it as `Component`, and loads when it is first opened. */
export const routes: RouteObject[] = [
  {
    ErrorBoundary: RouteError,
    HydrateFallback: Loading,
    children: [
      { path: 'sign-in', lazy: () => import('./sign-in/sign-in-page.tsx') },
      { path: 'setup', lazy: () => import('./sign-in/setup-page.tsx') },
      {
        id: 'session',
        loader: requireSession,
        shouldRevalidate: () => false,
        Component: Shell,
        children: [
          {
            ErrorBoundary: RouteError,
            children: [
              ...chatRoutes,
              ...workspaceRoutes,
              ...adminRoutes,
              { path: '*', Component: NotFound },
            ],
          },
        ],
      },
    ],
  },
];
