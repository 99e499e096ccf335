import type { SyntaxNode } from '@lezer/common';
import { credentialsIn, isSecretName } from '@penstock/secrets';

import { grantsIn, withoutDocumentation } from '../hosts.ts';
import type { Finding } from './finding.ts';
import type { PythonModule } from './python-module.ts';

/** Keys that give themselves away, whatever holds them. */
const ISSUED_KEY =
  /\b(sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|hf_\w{30,}|AKIA[A-Z\d]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}|Bearer [\w.-]{20,})|-----BEGIN [A-Z ]*PRIVATE KEY-----/;
const PLACEHOLDER = /^.{0,5}$|[\s<{$]|your|here$|change.?me|x{5}|\*{3}|\.{3}/i;
/** A word or an identifier, such as a dict's key or the name of a variable. */
const PLAIN_NAME = /^([a-z]+([_-][a-z]+)*|[A-Z]+(_[A-Z]+)*)$/;
const TAKES_A_DEFAULT = /\b(Field|SecretStr|getenv|environ\.get)$/;

/**
 * Ruff's rules for this (S105 to S107) know neither `api_key` nor a valve's default, and quote
 * what they find. So the names are those that make a valve secret.
 */
export function hardCodedSecrets(module: PythonModule): Finding[] {
  const defaults = new Map<number, SyntaxNode>();
  for (const { node, callee, positional, keywords } of module.calls) {
    const value = keywords.get('default') ?? positional[/env/.test(callee) ? 1 : 0];
    if (value && TAKES_A_DEFAULT.test(callee)) defaults.set(value.from, node);
  }
  return module.all('String', 'FormatString').flatMap((node) => {
    let value = node;
    while (defaults.has(value.from)) value = defaults.get(value.from)!;
    const name = holderOf(module, value);
    const text = module.text(node);
    const isNamed = isSecretName(name) && looksSecret(name, module.literal(node) ?? '');
    const candidates = [...credentialsIn(text), ISSUED_KEY.exec(text)?.[0].replace(/ /g, '') ?? ''];
    const isRecognised = candidates.some((one) => !PLACEHOLDER.test(one) && !/^pass/i.test(one));
    if (!isNamed && !isRecognised) return [];
    const message = `${isNamed ? `\`${name}\`` : 'A string'} holds a hard-coded secret: use a valve`;
    return module.finding(node, 'secret', 'hard-coded-secret', message);
  });
}

export function hostsContacted({ source }: { source: string }): Finding[] {
  return withoutDocumentation(source)
    .split('\n')
    .flatMap((text, index) =>
      grantsIn(text).map((grant) => ({
        line: index + 1,
        category: 'host',
        rule: 'host',
        message: `Names the host ${grant}, which it can reach only with an egress grant`,
      })),
    );
}

function looksSecret(name: string, value: string): boolean {
  return !PLACEHOLDER.test(value) && (/pass|pwd/i.test(name) || !PLAIN_NAME.test(value));
}

/** The variable, attribute, parameter or dict key that a value is given to. */
function holderOf(module: PythonModule, value: SyntaxNode): string {
  const sign = value.prevSibling;
  const target =
    sign?.prevSibling?.name === 'TypeDef' ? sign.prevSibling.prevSibling : sign?.prevSibling;
  if (!target) return '';
  if (sign?.name === ':') return module.literal(target) ?? '';
  return sign?.name === 'AssignOp' ? (/(\w+)\W*$/.exec(module.text(target))?.[1] ?? '') : '';
}
