import { Fault, type FaultData } from '@penstock/protocol';
import { z } from 'zod';

const MAX_MESSAGE_LENGTH = 4000;

const text = z.string().optional().catch(undefined);
const reason = z.object({ message: text, detail: text, code: text });
const report = reason.extend({ error: z.union([z.string(), reason]).optional().catch(undefined) });

/** Reads an error in any of the shapes that OpenAI-compatible servers give it. */
export function reportedError(
  document: unknown,
  scrub: (text: string) => string,
  details: Partial<FaultData> = {},
): Fault {
  // Gemini wraps its error in a list.
  const { data } = report.safeParse(Array.isArray(document) ? document[0] : document);
  const inner = typeof data?.error === 'string' ? { message: data.error } : data?.error;
  const { message, detail, code } = { ...data, ...inner };
  const whole = typeof document === 'string' ? document : JSON.stringify(document);
  const said = scrub(message ?? detail ?? whole).slice(0, MAX_MESSAGE_LENGTH);
  return new Fault('provider_error', said, { providerCode: code && scrub(code), ...details });
}
