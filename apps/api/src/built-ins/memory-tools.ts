import type { Memory } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import {
  anyType,
  matching,
  type Memories,
  memoryFilter,
  memoryId,
  memoryOperations,
  newMemory,
  pathsOf,
  tidyPath,
} from '../memories/index.ts';
import { amount, type BuiltInTool, tool } from './built-in-tool.ts';

const day = (time: Date): string => time.toISOString().slice(0, 10);

function shown({ id, type, path, content, createdAt, updatedAt }: Memory): JsonObject {
  return { id, type, path, content, created_at: day(createdAt), updated_at: day(updatedAt) };
}

export function memoryTools(memories: Memories): BuiltInTool[] {
  return [
    tool(
      'search_memories',
      'Find what has been remembered about the user, by keywords, type, path or id.',
      { ...memoryFilter.shape, count: amount(5, 100) },
      async (filter, { caller }) =>
        matching(await memories.of(caller), filter)
          .slice(0, filter.count)
          .map(shown),
    ),
    tool('list_memories', "List all of the user's memories.", {}, async (_, { caller }) =>
      (await memories.of(caller)).map(shown),
    ),
    tool(
      'list_memory_paths',
      'List the paths that memories are grouped under.',
      { query: memoryFilter.shape.query, type: anyType, count: amount(100, 1000) },
      async (filter, { caller }) => ({
        paths: pathsOf(matching(await memories.of(caller), filter)).slice(0, filter.count),
      }),
    ),
    tool(
      'read_memory_path',
      'Read the memories under one path.',
      {
        path: z.string(),
        type: anyType,
        include_children: z.boolean().default(true),
        count: amount(50, 1000),
      },
      async (filter, { caller }) => {
        const path = tidyPath(filter.path);
        const found = matching(await memories.of(caller), filter);
        const wanted = found.filter((memory) => filter.include_children || memory.path === path);
        const children = pathsOf(found).filter((one) => one.path !== path);
        return { path, children, memories: wanted.slice(0, filter.count).map(shown) };
      },
    ),
    tool(
      'add_memory',
      'Remember something for later chats: a lasting fact or preference, or what the user asks you to keep.',
      newMemory.shape,
      async (form, call) => {
        const { id, type, path } = await memories.change(call, {
          type: 'user',
          ...form,
          action: 'add',
        });
        return { status: 'success', id, type, path };
      },
    ),
    tool(
      'replace_memory_content',
      'Correct a memory.',
      { memory_id: memoryId, ...newMemory.shape },
      async ({ memory_id: id, ...changes }, call) => ({
        status: 'success',
        ...shown(await memories.change(call, { ...changes, id, action: 'replace' })),
      }),
    ),
    tool(
      'delete_memory',
      'Forget a memory.',
      { memory_id: memoryId },
      async ({ memory_id: id }, call) => {
        await memories.change(call, { id, action: 'remove' });
        return { status: 'success', id };
      },
    ),
    tool(
      'update_memory',
      'Make several changes to memories at once. If one fails, none is made.',
      memoryOperations.shape,
      async ({ operations }, call) =>
        (await memories.changeAll(call, operations)).map(({ id }, at) => ({
          action: operations[at]!.action,
          id,
        })),
    ),
  ];
}
