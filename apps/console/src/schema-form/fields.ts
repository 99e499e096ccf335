/** What a form reads of a JSON Schema. `input` is Open WebUI's extension. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  format?: string;
  writeOnly?: boolean;
  minimum?: number;
  maximum?: number;
  const?: unknown;
  enum?: unknown[];
  enumNames?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  $ref?: string;
  $defs?: Record<string, Schema>;
  input?: { type?: string; options?: unknown };
}

export interface Option {
  value: unknown;
  label: string;
}

export type Control =
  | 'switch'
  | 'number'
  | 'text'
  | 'secret'
  | 'color'
  | 'select'
  | 'multiselect'
  | 'lines'
  | 'json';

export interface FormField {
  name: string;
  label: string;
  isRequired: boolean;
  control: Control;
  options: Option[];
  schema: Schema;
}

/** What the server gives in place of a secret. */
export const STORED_SECRET = '********';

export function fieldsOf(root: Schema): FormField[] {
  const { properties = {}, required = [] } = resolved(root, root);
  return Object.entries(properties).map(([name, written]) => {
    const schema = resolved(written, root);
    const items = schema.items && resolved(schema.items, root);
    const options = optionsOf(schema) ?? (items && optionsOf(items)) ?? [];
    return {
      name,
      label: written.title ?? name,
      isRequired: required.includes(name),
      control: controlOf(schema, items, options),
      options,
      schema,
    };
  });
}

/** Follows references, and takes "this or null" as "this". */
function resolved(schema: Schema, root: Schema, depth = 0): Schema {
  const { $ref, ...own } = schema;
  const branches = (own.anyOf ?? own.allOf ?? []).filter(({ type }) => type !== 'null');
  const inner = $ref ? root.$defs?.[$ref.split('/').at(-1)!] : branches.length === 1 && branches[0];
  const type = [own.type ?? []].flat().filter((one) => one !== 'null');
  return {
    ...(inner && depth < 8 && resolved(inner, root, depth + 1)),
    ...own,
    ...(type.length === 1 && { type: type[0] }),
  };
}

function optionsOf({ input, enumNames, oneOf, anyOf, ...schema }: Schema): Option[] | undefined {
  if (Array.isArray(input?.options)) {
    return (input.options as unknown[]).map((one) => {
      const { value = one, label = value } = Object(one) as { value?: unknown; label?: unknown };
      return { value, label: String(label) };
    });
  }
  if (schema.enum) {
    return schema.enum.map((value, at) => ({ value, label: enumNames?.[at] ?? String(value) }));
  }
  const branches = oneOf ?? anyOf;
  if (!branches?.every((branch) => 'const' in branch)) return undefined;
  return branches.map(({ const: value, title }) => ({ value, label: title ?? String(value) }));
}

function controlOf(schema: Schema, items: Schema | undefined, options: Option[]): Control {
  const { type, format, input, writeOnly } = schema;
  if (options.length > 0) {
    return type === 'array' || input?.type === 'multiselect' ? 'multiselect' : 'select';
  }
  if (type === 'boolean') return 'switch';
  if (type === 'integer' || type === 'number') return 'number';
  if (type === 'array' && items?.type === 'string') return 'lines';
  if ([type, format, input?.type].includes('password')) return 'secret';
  if (type !== 'string') return 'json';
  if (writeOnly) return 'secret';
  return input?.type === 'color' ? 'color' : 'text';
}

/** What a control holds while it is edited. A select holds its options' values as they are. */
export function draftOf({ control }: FormField, value: unknown): unknown {
  if (control === 'switch' || control === 'select') return value;
  if (control === 'multiselect') {
    return typeof value === 'string' ? value.split(/\s*,\s*/).filter(Boolean) : (value ?? []);
  }
  if (value == null) return '';
  if (control === 'lines') return ([value].flat() as string[]).join('\n');
  return typeof value === 'string' && control !== 'json' ? value : JSON.stringify(value, null, 2);
}

/** Null for a control that was left blank. It throws on JSON that does not parse. */
export function valueOf({ control, schema }: FormField, draft: unknown): unknown {
  if (control === 'multiselect' && schema.type === 'string') return (draft as unknown[]).join(',');
  if (control === 'lines') return linesOf(draft as string);
  if (control !== 'number' && control !== 'json') return draft ?? null;
  if ((draft as string).trim() === '') return null;
  return control === 'number' ? Number(draft) : JSON.parse(draft as string);
}

export function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
