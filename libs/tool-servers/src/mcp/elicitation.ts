import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import { isObject, type PluginEvent } from '@penstock/protocol';
import { z } from 'zod';

/** Undefined for what must not be put to a user: a link that is not a web page's. */
export function questionOf(request: ElicitRequestParams): PluginEvent | undefined {
  const { message } = request;
  if (request.mode === 'url') {
    const { url } = request;
    const data = { message: `${message}\n\n${url}`, url };
    return /^https?:\/\//i.test(url) ? { type: 'confirmation', data } : undefined;
  }
  const schema = request.requestedSchema;
  if (Object.keys(schema.properties).length === 0)
    return { type: 'confirmation', data: { message } };
  return { type: 'elicitation', data: { message, schema } };
}

/** A form's answer gains its defaults. One that does not fit the form is not passed on. */
export function answerTo(request: ElicitRequestParams, answer: unknown): ElicitResult {
  if (answer !== true && !isObject(answer)) return { action: 'decline' };
  if (request.mode === 'url') return { action: 'accept' };
  const form = z.fromJSONSchema(request.requestedSchema as z.core.JSONSchema.JSONSchema);
  const { data, error } = form.safeParse(answer === true ? {} : answer);
  if (error) return { action: 'cancel' };
  return { action: 'accept', content: data as ElicitResult['content'] };
}
