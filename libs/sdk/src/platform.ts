import type { PlatformOperation, platformOperations } from '@penstock/protocol';
import type { z } from 'zod';

type Operations = typeof platformOperations;
type Part<Name extends PlatformOperation, Key extends string> =
  Operations[Name] extends Record<Key, infer Schema> ? z.output<Schema> : never;

/** `onItem` hears a file's content in base64, or a streamed answer's chunks. */
export type Platform = <Name extends PlatformOperation>(
  operation: Name,
  params: Part<Name, 'params'>,
  onItem?: (item: Part<Name, 'item'>) => Promise<void> | void,
) => Promise<Part<Name, 'result'>>;
