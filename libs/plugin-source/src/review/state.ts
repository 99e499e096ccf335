import type { SyntaxNode } from '@lezer/common';

import type { Finding } from './finding.ts';
import type { Call, PythonModule } from './python-module.ts';

// State that one process has and the next will not.

const WRITES =
  /\.(write_text|write_bytes|to_csv|to_excel|to_parquet|savefig)$|^(shutil\.(copy\w*|move)|shelve\.open|sqlite3\.connect|chromadb\.PersistentClient)$/;
const OPENS = /^(io\.|codecs\.|aiofiles\.)?open$/;
const WRITING_MODE = /^[bt]?([wax]|r[bt]?\+)[bt+]*$/;
const MUTATES = /^(\w+)(\[.*\])?\.(append|extend|insert|add|update|setdefault|pop|remove|clear)$/;
const LOADS_A_MODEL =
  /\.(from_pretrained|load_model)$|^(torch|torch\.hub|spacy|joblib)\.load$|^transformers\.pipeline$|\b(SentenceTransformer|CrossEncoder|WhisperModel|YOLO|Llama|Detoxify|InferenceSession)$/;

export function fileWrites(module: PythonModule): Finding[] {
  const message = 'Writes a file, which stays on this worker: other workers never see it';
  return module.calls
    .filter((call) => writesAFile(module, call))
    .map(({ node }) => module.finding(node, 'state', 'file-write', message));
}

/** Containers of the module that functions change. Ruff finds `global` statements. */
export function moduleGlobals(module: PythonModule): Finding[] {
  const assignments = module.all('AssignStatement', 'UpdateStatement');
  const targetOf = (node: SyntaxNode): string => module.text(node.firstChild!);
  const globals = new Set(assignments.filter(module.isTopLevel).map(targetOf));
  const local = (owner: SyntaxNode | undefined, name: string): string => `${owner?.from} ${name}`;
  const locals = new Set([
    ...assignments.map((node) => local(module.runsPerCall(node), targetOf(node))),
    ...module
      .all('ParamList')
      .flatMap((list) => list.getChildren('VariableName'))
      .map((name) => local(module.runsPerCall(name), module.text(name))),
  ]);
  const changes = [
    ...assignments.map((node) => ({ node, name: /^(\w+)\[/.exec(targetOf(node))?.[1] })),
    ...module.calls.map(({ node, callee }) => ({ node, name: MUTATES.exec(callee)?.[1] })),
  ];
  return changes.flatMap(({ node, name = '' }) => {
    const owner = module.runsPerCall(node);
    if (!owner || !globals.has(name) || locals.has(local(owner, name))) return [];
    const message = `The module global \`${name}\` is changed: all users share it, and other workers never see it`;
    return module.finding(node, 'state', 'module-global', message);
  });
}

export function lazyModels(module: PythonModule): Finding[] {
  return module.calls
    .filter(({ node, callee }) => LOADS_A_MODEL.test(callee) && module.runsPerCall(node))
    .map(({ node, callee }) => {
      const message = `\`${callee}\` loads a model during a call, and so again for each user: load it in \`__init__\``;
      return module.finding(node, 'state', 'lazy-model', message);
    });
}

function writesAFile(module: PythonModule, { callee, positional, keywords }: Call): boolean {
  if (WRITES.test(callee))
    return positional.length > 0 && module.literal(positional[0]) !== ':memory:';
  if (!/\bopen$/.test(callee)) return false;
  const mode = keywords.get('mode') ?? positional[OPENS.test(callee) ? 1 : 0];
  return WRITING_MODE.test(module.literal(mode) ?? '');
}
