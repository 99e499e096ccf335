// A stream hook that rewrites every chunk.
import { defineFilter } from '@penstock/sdk';

export default defineFilter({
  stream({ choices }) {
    for (const { delta } of choices) delta.content &&= delta.content.toUpperCase();
  },
});
