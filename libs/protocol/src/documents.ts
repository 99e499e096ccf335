import { z } from 'zod';

import { nothing, type Service } from './contract.ts';

/** Between the API and the tool-runners, which extract the text of uploads. */
export const documentService = {
  name: 'documents',
  /** The file, in parts of base64. */
  client: { bytes: { params: nothing, item: z.string(), result: nothing } },
  server: { extract: { params: z.object({ format: z.string() }), result: z.string() } },
} satisfies Service;

/** Between jobs and the API, which alone sends files and connections to workers. */
export const ingestionService = {
  name: 'ingestion',
  client: {},
  server: {
    /** Saves a file's text, or why it has none. */
    extract: { params: z.object({ file: z.string() }), result: nothing },
    /** Null where no embedding model is chosen. */
    embed: {
      params: z.object({ knowledge: z.string(), file: z.string(), texts: z.array(z.string()) }),
      result: z.array(z.array(z.number())).nullable(),
    },
  },
} satisfies Service;
