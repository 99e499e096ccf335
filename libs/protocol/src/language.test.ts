import { expect, test } from 'vitest';

import { languageOf } from './language.ts';

test.each([
  '/** title: A */',
  '\uFEFF\r\n// A note',
  "#!/usr/bin/env node\nimport {\n  z } from 'zod';",
  "import type { A } from 'a';",
  "import yaml from 'yaml';",
  "import a, { b } from 'a';",
  "import 'a';",
  'const a = 1;',
  'export default {};',
])('%j is TypeScript', (source) => expect(languageOf(source)).toBe('typescript'));

test.each([
  '',
  '"""\nexport default {};\n"""',
  '# // A note\nclass Pipe: ...',
  'import json, os',
  'import json\nfrom os import path',
  'const = 1',
  'type A = int',
])('%j is Python', (source) => expect(languageOf(source)).toBe('python'));
