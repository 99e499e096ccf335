import { Fault, isObject, type JsonObject } from '@penstock/protocol';
import type { Tool } from '@penstock/sdk';

import { parseLeniently, problemsIn } from '../plugin/schemas.ts';
import type { EventCall, Turn } from './turn.ts';

const DATA_URL = /^data:[\w.+-]+\/[\w.+-]+[;,]/;
const NO_RESULT = 'The tool finished and returned nothing.';
const IMAGE_SHOWN = 'The tool returned an image, which has been sent to the user.';

export async function runTool(
  turn: Turn,
  { name, arguments: text }: { name: string; arguments: string },
  call: EventCall,
): Promise<string> {
  const { tools } = turn.plugin.as('tool');
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!tool) throw new Fault('invalid_arguments', `There is no tool named \`${name}\`.`);
  const input = inputFor(tool, argumentsIn(text));
  return render(await turn.withContext(call, (context) => tool.run(input, context), call), call);
}

function argumentsIn(text: string): JsonObject {
  let given: unknown;
  try {
    given = JSON.parse(text.trim() || '{}');
  } catch {
    throw new Fault('invalid_arguments', 'The arguments are not JSON.');
  }
  if (isObject(given)) return given;
  throw new Fault('invalid_arguments', 'The arguments must be a JSON object.');
}

function inputFor({ input }: Tool, given: JsonObject): unknown {
  if (!input) return {};
  const { data, error } = parseLeniently(input, given);
  if (error) throw new Fault('invalid_arguments', `Invalid arguments. ${problemsIn(error)}`);
  return data;
}

/** The text that the model reads. */
async function render(result: unknown, call: EventCall): Promise<string> {
  if (result === undefined || result === null) return NO_RESULT;
  if (result instanceof Response) return result.text();
  if (Array.isArray(result)) {
    await sendFiles(result.filter(isFile), call);
    return toText({ results: result.filter((item) => !isFile(item)) });
  }
  if (typeof result !== 'string') return toText(result);
  if (!isImage(result)) return result;
  await sendFiles([result], call);
  return IMAGE_SHOWN;
}

async function sendFiles(urls: string[], call: EventCall): Promise<void> {
  const files = urls.map((url) => ({ type: isImage(url) ? 'image' : 'file', url }));
  if (files.length > 0) await call.send({ event: { type: 'files', data: { files } } });
}

function isFile(value: unknown): value is string {
  return typeof value === 'string' && DATA_URL.test(value);
}

function isImage(text: string): boolean {
  return text.startsWith('data:image/');
}

/** JSON alone would refuse a bigint, and show a Map or a Set as empty. */
function toText(result: unknown): string {
  const plain = (_key: string, value: unknown): unknown => {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    return typeof value === 'bigint' ? String(value) : value;
  };
  return JSON.stringify(result, plain, 2) ?? NO_RESULT;
}
