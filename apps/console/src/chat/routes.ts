import type { RouteObject } from 'react-router';

import type { Destination } from '../shell/destination.ts';

export const chatRoutes: RouteObject[] = [];

export const chatDestinations: Destination[] = [];

export const ChatSidebar = (): null => null;
