import { metrics } from '@opentelemetry/api';

import { CallSlots } from './call-slots.ts';

/** The slots of all of a worker's plugins. */
export class Occupancy {
  onCrowding?: (crowded: boolean) => void;
  private readonly plugins: { plugin: string; slots: CallSlots }[] = [];
  private readonly full = new Set<CallSlots>();

  constructor(pool: string) {
    const meter = metrics.getMeter('penstock.plugins');
    for (const state of ['running', 'queued'] as const) {
      meter
        .createObservableGauge(`penstock.plugin.calls_${state}`, {
          description: `Calls that are ${state}`,
        })
        .addCallback((gauge) => {
          for (const { plugin, slots } of this.plugins)
            gauge.observe(slots[state], { plugin, pool });
        });
    }
  }

  slotsFor(plugin: string, maxWaiting?: number): CallSlots {
    const slots: CallSlots = new CallSlots(maxWaiting, (isFull) => {
      if (isFull) this.full.add(slots);
      else this.full.delete(slots);
      this.onCrowding?.(this.full.size > 0);
    });
    this.plugins.push({ plugin, slots });
    return slots;
  }
}
