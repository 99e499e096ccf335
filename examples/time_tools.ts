/**
 * title: Time
 * description: Tells the time in any zone, and counts the days between dates.
 * version: 1.0.0
 * license: Apache-2.0
 */
import { defineTools, z } from '@penstock/sdk';

const DAY_MS = 24 * 3600 * 1000;

const zone = z.string().describe('An IANA time zone, such as America/Sao_Paulo');

export default defineTools({
  userValves: z.object({ time_zone: zone.default('UTC') }),
  tools: {
    local_time: {
      description: "The date and time in a time zone, by default now and in the user's own.",
      input: z.object({
        zone: zone.optional(),
        moment: z.iso.datetime({ offset: true }).optional(),
      }),
      run(input, { userValves }) {
        const timeZone = input.zone ?? userValves.time_zone;
        const moment = new Date(input.moment ?? Date.now());
        const time = moment.toLocaleString('en-GB', {
          timeZone,
          dateStyle: 'full',
          timeStyle: 'short',
        });
        return { time, zone: timeZone };
      },
    },
    days_between: {
      description: 'How many days the second date is after the first.',
      input: z.object({ first: z.iso.date(), second: z.iso.date() }),
      run: ({ first, second }) => (Date.parse(second) - Date.parse(first)) / DAY_MS,
    },
  },
});
