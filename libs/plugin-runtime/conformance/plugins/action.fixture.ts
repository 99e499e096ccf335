import { defineAction } from '@penstock/sdk';

export default defineAction({
  actions: [{ id: 'shout', name: 'Shout', icon: 'data:image/png;base64,AA' }],

  async action({ content }, { action, emit }) {
    await emit({ type: 'status', data: { description: action } });
    return content ? { messages: [{ id: 'm', content: content.toUpperCase() }] } : undefined;
  },
});
