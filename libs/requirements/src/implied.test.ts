import fc from 'fast-check';
import { expect, test } from 'vitest';

import { BaseSet, impliedRequirements, neededRequirements } from './index.ts';

const names = (source: string): string[] => impliedRequirements(source).map(({ name }) => name);

test.each([
  ['import os, pandas as pd\r\nimport numpy.linalg', ['pandas', 'numpy']],
  [
    'from google import genai\nfrom google.cloud import storage',
    ['google-genai', 'google-cloud-storage'],
  ],
  ['def run():\n    from dotenv import load_dotenv', ['python-dotenv']],
  ['try:\n    import redis\nexcept ImportError:\n    pass\nimport tiktoken', ['tiktoken']],
  ['if TYPE_CHECKING:\n    import pandas\n# import numpy', []],
  ['import unheard_of\nfrom . import pandas', []],
])('%j implies %j', (source, expected) => {
  expect(names(source)).toEqual(expected);
});

test('no other module is taken for a package', () => {
  const module = fc.stringMatching(/^x_[a-z_]{1,12}(\.[a-z]{1,8}){0,3}$/);
  fc.assert(
    fc.property(module, (name) => names(`import ${name}\nfrom ${name} import pandas`).length === 0),
    { seed: 1 },
  );
});

test('what is declared wins, and a link to another plugin is left out', () => {
  const field = 'pandas<3, https://example.com/other_plugin.py';
  const source = 'import pandas, tiktoken';

  expect(neededRequirements('python', field, new BaseSet(), source)).toEqual([
    'pandas<3',
    'tiktoken',
  ]);
});
