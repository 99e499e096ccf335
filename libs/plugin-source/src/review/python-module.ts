import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/python';

import type { Category, Finding } from './finding.ts';

export interface Import {
  node: SyntaxNode;
  module: string;
  /** Present in `from module import name`. */
  name?: string;
}

export interface Call {
  node: SyntaxNode;
  /** With imports resolved: `sleep` is `time.sleep` after `from time import sleep`. */
  callee: string;
  positional: SyntaxNode[];
  keywords: Map<string, SyntaxNode>;
}

const FROM_IMPORT = /^from ([\w.]+) import (.*)/;

/** The syntax of a plugin. The parser reads on past errors, which loading reports. */
export class PythonModule {
  readonly source: string;
  readonly lines: string[];
  readonly imports: Import[] = [];
  readonly calls: Call[];
  private readonly nodes: SyntaxNode[] = [];
  private readonly aliases = new Map<string, string>();
  private readonly lineStarts: number[];

  constructor(text: string) {
    this.source = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    this.lines = this.source.split('\n');
    this.lineStarts = [0, ...[...this.source.matchAll(/\n/g)].map(({ index }) => index + 1)];
    const cursor = parser.parse(this.source).cursor();
    while (cursor.next()) if (cursor.name !== 'Comment') this.nodes.push(cursor.node);
    for (const node of this.all('ImportStatement')) this.readImport(node);
    this.calls = this.all('CallExpression').map((node) => this.readCall(node));
  }

  all(...types: string[]): SyntaxNode[] {
    return this.nodes.filter(({ name }) => types.includes(name));
  }

  text({ from, to }: SyntaxNode): string {
    return this.source.slice(from, to);
  }

  /** The text between a plain string's quotes. */
  literal(node: SyntaxNode | null | undefined): string | undefined {
    if (node?.name !== 'String') return undefined;
    return /^\w*("""|'''|"|')(.*)\1$/s.exec(this.text(node))?.[2];
  }

  /** Of a class or a function. */
  nameOf(definition: SyntaxNode): string {
    const name = definition.getChild('VariableName');
    return name ? this.text(name) : '';
  }

  enclosing(node: SyntaxNode, ...types: string[]): SyntaxNode | undefined {
    let around = node.parent;
    while (around && !types.includes(around.name)) around = around.parent;
    return around ?? undefined;
  }

  readonly isTopLevel = (node: SyntaxNode): boolean =>
    !this.enclosing(node, 'FunctionDefinition', 'ClassDefinition');

  /** The function in which it runs, unless that is the module itself or a constructor. */
  runsPerCall(node: SyntaxNode): SyntaxNode | undefined {
    const owner = this.enclosing(node, 'FunctionDefinition');
    return owner && !['__init__', 'on_startup'].includes(this.nameOf(owner)) ? owner : undefined;
  }

  finding(node: SyntaxNode, category: Category, rule: string, message: string): Finding {
    const line = this.lineStarts.findLastIndex((start) => start <= node.from) + 1;
    return { line, category, rule, message };
  }

  private readImport(node: SyntaxNode): void {
    const statement = this.text(node)
      .replace(/#.*/g, '')
      .replace(/[\s\\()]+/g, ' ');
    const [, from, list = statement.replace(/^import /, '')] = FROM_IMPORT.exec(statement) ?? [];
    for (const item of list.split(',')) {
      const [name, alias] = item.trim().split(' as ');
      if (!name) continue;
      this.imports.push(from ? { node, module: from, name } : { node, module: name });
      this.aliases.set(alias ?? name, from ? `${from}.${name}` : name);
    }
  }

  private readCall(node: SyntaxNode): Call {
    const { from, to } = node.firstChild!;
    // A long chain of calls has itself as a prefix many times over, so only its end is kept.
    const written = this.source.slice(Math.max(from, to - 200), to).replace(/\s/g, '');
    const callee = written.replace(/^\w+/, (root) => this.aliases.get(root) ?? root);
    const call: Call = { node, callee, positional: [], keywords: new Map() };
    for (let part = node.getChild('ArgList')?.firstChild; part; part = part.nextSibling) {
      const before = part.prevSibling;
      if (before?.name === 'AssignOp') call.keywords.set(this.text(before.prevSibling!), part);
      else if (before?.name === '**') call.keywords.set('**', part);
      else if (isValue(part)) call.positional.push(part);
    }
    return call;
  }
}

function isValue({ name, nextSibling }: SyntaxNode): boolean {
  const isPunctuation = !/^[A-Z]/.test(name) || name === 'AssignOp' || name === 'Comment';
  return !isPunctuation && nextSibling?.name !== 'AssignOp';
}
