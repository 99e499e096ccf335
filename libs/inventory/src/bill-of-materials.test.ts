import { Version } from '@cyclonedx/cyclonedx-library/Spec';
import { JsonStrictValidator } from '@cyclonedx/cyclonedx-library/Validation';
import { expect, test } from 'vitest';

import { billOfMaterials } from './bill-of-materials.ts';

const validator = new JsonStrictValidator(Version.v1dot6);
const PYTHON = 'class Tools: pass';
const TYPESCRIPT = "import { defineTools } from '@penstock/sdk';\nexport default defineTools({});";

const integrity = `sha512-${Buffer.alloc(64, 0xab).toString('base64')}`;
const NPM_LOCK = JSON.stringify({
  lockfileVersion: 3,
  packages: {
    '': {},
    'node_modules/@acme/kit': { version: '1.0.0', integrity },
    'node_modules/@acme/kit/node_modules/yaml': { version: '2.1.0', integrity },
    'node_modules/alias': { name: 'yaml', version: '2.1.0', integrity },
  },
});
const PYTHON_LOCK = `rich==1.0 ; sys_platform == 'linux' --hash=sha256:${'a'.repeat(64)}\n`;

test.each([
  [
    'the base set',
    PYTHON,
    null,
    expect.arrayContaining([expect.stringMatching(/pypi\/pydantic@/)]),
  ],
  ['a Python lock', PYTHON, PYTHON_LOCK, ['pkg:pypi/rich@1.0']],
  ['an npm lock', TYPESCRIPT, NPM_LOCK, ['pkg:npm/%40acme/kit@1.0.0', 'pkg:npm/yaml@2.1.0']],
  ['no npm packages', TYPESCRIPT, null, []],
])('%s makes valid CycloneDX', async (_, source, lock, purls) => {
  const plugin = { kind: 'tool', id: 'kit', hash: '0'.repeat(64), manifest: {} } as const;
  const bill = billOfMaterials({ ...plugin, source, lock });

  expect(await validator.validate(JSON.stringify(bill))).toBeNull();
  expect((bill.components as { purl: string }[]).map(({ purl }) => purl)).toEqual(purls);
});
