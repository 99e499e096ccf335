import { expect, test } from 'vitest';

import { CodeInterpreter } from './code-interpreter.ts';

test("a model's code is refused where the sandbox is off", async () => {
  const interpreter = new CodeInterpreter({ sandbox: { enforced: false } } as never);
  const program = { code: '1', files: [], timeoutSeconds: 1, memoryMb: 128 };

  await expect(
    interpreter.run(program, async () => {}, new AbortController().signal),
  ).rejects.toThrow('PENSTOCK_SANDBOX');
});
