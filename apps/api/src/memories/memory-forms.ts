import { z } from 'zod';

export const memoryId = z.string().min(1).max(512);
const content = z.string().trim().min(1).max(10_000);
export const memoryType = z.enum(['user', 'context']);
const path = z.string().max(512).describe('Groups memories, as in "work/projects"');
export const anyType = z.enum(['user', 'context', 'all']).default('all');

export const newMemory = z.object({
  content,
  type: memoryType
    .nullish()
    .describe('"user" for what is true of the user, "context" for the rest'),
  path: path.nullish(),
});
export type NewMemory = z.infer<typeof newMemory>;

export const memoryChanges = newMemory.extend({ content: content.nullish() });
export type MemoryChanges = z.infer<typeof memoryChanges>;

export const memoryOperation = memoryChanges.extend({
  action: z.enum(['add', 'replace', 'move', 'remove']),
  id: memoryId.nullish().describe('For every action but "add"'),
});
export type MemoryOperation = z.infer<typeof memoryOperation>;

export const memoryOperations = z.object({ operations: z.array(memoryOperation).min(1).max(100) });
export type MemoryOperations = z.infer<typeof memoryOperations>;

export const memoryFilter = z.object({
  query: z.string().max(10_000).nullish(),
  type: anyType,
  path: path.nullish(),
  memory_id: memoryId.nullish(),
});
export type MemoryFilter = Partial<z.infer<typeof memoryFilter>>;
