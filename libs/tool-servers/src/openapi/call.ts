import type { JsonObject, ResultPart, ServedTool } from '@penstock/protocol';

import { partOf } from '../content.ts';
import { type Errand, failure } from '../errand.ts';
import { contentTypeOf, type Http } from '../http.ts';
import { requestFor } from './request.ts';

export async function callOperation(
  http: Http,
  errand: Errand,
  tool: ServedTool,
  given: JsonObject,
): Promise<ResultPart[]> {
  const { url, init } = await requestFor(errand.server, tool, given);
  errand.report({ detail: { method: init.method, route: tool.operation!.path } });
  const response = await http.fetch(url, { ...init, signal: errand.signal });
  const { status } = response;
  errand.report({ detail: { status } });

  const bytes = Buffer.from(await response.arrayBuffer());
  const part = partOf(bytes, contentTypeOf(response));
  if (!response.ok)
    throw failure(`HTTP ${status}: ${'text' in part ? part.text : ''}`.replace(/: $/, ''));
  return [bytes.length > 0 ? part : { text: `HTTP ${status}, with no content.` }];
}
