import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';

import { queryClient } from './api/queries.ts';
import { language } from './i18n/language.ts';
import { routes } from './routes.ts';
import { applyTheme } from './shell/theme.ts';
import { Toasts } from './ui/toasts.tsx';

document.documentElement.lang = language;
applyTheme();

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={createBrowserRouter(routes)} />
      <Toasts />
    </QueryClientProvider>
  </StrictMode>,
);
