import { HostProcess } from '@penstock/testing/host';
import { expect, test } from 'vitest';

import { LANGUAGES, sourceOf } from './languages.fixture.ts';

test.each(LANGUAGES)(
  'an action in %s lists its buttons, and knows which was pressed',
  async (language) => {
    const host = await HostProcess.load(sourceOf('action', language));
    const items: unknown[] = [];
    const onItem = (item: unknown) => void items.push(item);
    const press = (content: string) =>
      host.turn().session.call('action', { id: 'shout', body: { content } }, { onItem });

    expect(host.description).toMatchObject({
      type: 'action',
      actions: [{ id: 'shout', name: 'Shout', icon_url: 'data:image/png;base64,AA' }],
    });
    expect(await press('hi')).toEqual({ messages: [{ id: 'm', content: 'HI' }] });
    expect(items).toEqual([{ event: { type: 'status', data: { description: 'shout' } } }]);
    expect(await press('')).toBeNull();
  },
);
