import type { RouteObject } from 'react-router';

import type { Destination } from '../shell/destination.ts';

export const adminRoutes: RouteObject[] = [];

export const adminDestinations: Destination[] = [];
