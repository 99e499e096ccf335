import { z } from 'zod';

import { nothing, type Service } from './contract.ts';

export const program = z.object({
  code: z.string(),
  /** The names that its files have in its folder. */
  files: z.array(z.string()),
  timeoutSeconds: z.number(),
  memoryMb: z.int(),
});
export type Program = z.infer<typeof program>;

export const programOutcome = z.object({
  stdout: z.string(),
  stderr: z.string(),
  /** The value of its last expression. */
  result: z.string().max(40_000),
  failed: z.boolean(),
  files: z.array(z.object({ name: z.string(), base64: z.string() })).max(20),
});
export type ProgramOutcome = z.infer<typeof programOutcome>;

/** Between the API and the tool-runners, which run the code interpreter's programs. */
export const interpreterService = {
  name: 'interpreter',
  /** One of the program's files, in parts of base64. */
  client: { bytes: { params: z.object({ name: z.string() }), item: z.string(), result: nothing } },
  server: { run: { params: program, result: programOutcome } },
} satisfies Service;
