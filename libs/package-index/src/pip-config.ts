import path from 'node:path';

import { type Variables, configHome, readIfPresent, systemConfigFolders } from './files.ts';

/** pip's options by name, such as `index-url`: its files, and then its `PIP_` variables. */
export function pipOptions(env: Variables): Map<string, string> {
  const files = configFiles(env).map((file) => readIfPresent(file));
  const fromFiles = ['global', 'install'].flatMap((section) =>
    files.flatMap((text) => sectionOf(text, section)),
  );
  const fromVariables = Object.entries(env)
    .filter(([name]) => name.startsWith('PIP_'))
    .map(([name, value = '']): [string, string] => [name.slice('PIP_'.length), value]);
  return new Map(
    [...fromFiles, ...fromVariables].map(([name, value]) => [
      name.toLowerCase().replaceAll('_', '-'),
      value.trim(),
    ]),
  );
}

/** Later ones win. */
function configFiles(env: Variables): string[] {
  const { HOME: home = '', PIP_CONFIG_FILE: named } = env;
  if (named === '/dev/null') return [];
  const system = [...systemConfigFolders(env).map((folder) => path.join(folder, 'pip')), '/etc'];
  const user = [
    path.join(home, '.pip'),
    path.join(configHome(env), 'pip'),
    path.join(home, 'Library', 'Application Support', 'pip'),
  ];
  const inside = (folder: string): string => path.join(folder, 'pip.conf');
  return [...system.map(inside), ...(named ? [named] : user.map(inside))];
}

/** In Python's dialect of INI, a value goes on over the indented lines after it. */
function sectionOf(text: string, wanted: string): [string, string][] {
  const options: [string, string][] = [];
  let section: string | undefined;
  let indent = Infinity;
  for (const line of text.split('\n').filter((one) => !/^\s*([#;]|$)/.test(one))) {
    const [, name, value = ''] = /^\s*([\w-]+)\s*[=:](.*)/.exec(line) ?? [];
    if (line.search(/\S/) > indent) {
      options.at(-1)![1] += ` ${line.trim()}`;
    } else if (line.trim().startsWith('[')) {
      [section, indent] = [line.trim().slice(1, -1), Infinity];
    } else if (name && section === wanted) {
      options.push([name, value]);
      indent = line.search(/\S/);
    }
  }
  return options;
}
