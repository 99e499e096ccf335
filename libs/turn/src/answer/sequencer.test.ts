import { expect, test } from 'vitest';

import { Sequencer } from './sequencer.ts';

const event = { type: 'status', data: 'x'.repeat(400_000) };
const sequencer = () => new Sequencer(() => {}, { PENSTOCK_MAX_REQUEST_MB: 1 });

test('a producer that pauses when it is told to can send any amount of events', async () => {
  const inOrder = sequencer();
  let heard = 0;
  for (let sent = 0; sent < 5; sent++)
    await inOrder.pushEvent(event, () => {
      heard++;
    });
  await inOrder.settled();
  expect(heard).toBe(5);
});

test('events that nobody reads are not kept past the budget', async () => {
  const inOrder = sequencer();
  for (let sent = 0; sent < 3; sent++) void inOrder.pushEvent(event, () => new Promise(() => {}));
  await expect(inOrder.failure).rejects.toThrow('PENSTOCK_MAX_REQUEST_MB');
});
