import { z } from 'zod';

import { jsonObject } from './chat.ts';
import type { Service } from './contract.ts';
import { packedChunks } from './workers.ts';

const turnCommand = { turn: z.string(), user: z.object({ id: z.string(), role: z.string() }) };

const following = z.object({ model: z.string(), chunks: packedChunks });
export type Following = z.infer<typeof following>;

/** Between API replicas. Each method answers whether the user has such a turn or question. */
export const turnService = {
  name: 'turns',
  client: {},
  server: {
    isRunning: { params: z.object({ turn: z.string() }), result: z.boolean() },
    /** A saved chat's turn, from its start. The result is its error, if it ends in one. */
    follow: {
      params: z.object(turnCommand),
      item: following,
      result: z.union([z.boolean(), jsonObject]),
    },
    stop: { params: z.object(turnCommand), result: z.boolean() },
    answer: {
      params: z.object({ ...turnCommand, call: z.string(), value: z.unknown() }),
      result: z.boolean(),
    },
  },
} satisfies Service;
