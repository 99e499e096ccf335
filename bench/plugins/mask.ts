// An inlet that masks CPFs in the whole history.
import { defineFilter } from '@penstock/sdk';

const CPF = /\d{3}\.\d{3}\.\d{3}-\d{2}/g;

export default defineFilter({
  inlet({ messages }) {
    for (const message of messages) {
      if (typeof message.content === 'string')
        message.content = message.content.replace(CPF, '[cpf]');
    }
  },
});
