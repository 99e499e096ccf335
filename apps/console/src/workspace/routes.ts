import type { RouteObject } from 'react-router';

import type { Destination } from '../shell/destination.ts';

export const workspaceRoutes: RouteObject[] = [];

export const workspaceDestinations: Destination[] = [];
