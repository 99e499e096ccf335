import { Fault } from '@penstock/protocol';
import { HostProcess } from '@penstock/testing/host';
import { expect, test } from 'vitest';

test("a plugin gets a platform call's items and result, and can catch its refusal", async () => {
  const host = await HostProcess.load(`import { definePipe } from '@penstock/sdk';
    export default definePipe({
      async pipe(_, { platform }) {
        const parts: string[] = [];
        const file = await platform('files.read', { id: 'a' }, (part) => void parts.push(part));
        return { parts, file, users: await platform('users.list', {}).catch(({ code }) => code) };
      },
    });`);
  const turn = host.turn({
    async platform({ operation, params }, call) {
      if (operation !== 'files.read') throw new Fault('forbidden', 'It lacks the grant.');
      await call.send('aGk=');
      return params;
    },
  });

  expect(await turn.pipe({})).toEqual([
    { json: { parts: ['aGk='], file: { id: 'a' }, users: 'forbidden' } },
  ]);
});
