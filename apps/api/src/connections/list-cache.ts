import { Injectable } from '@nestjs/common';
import { log } from '@penstock/logging';
import { Fault, type ModelList } from '@penstock/protocol';
import { LRUCache } from 'lru-cache';

const FRESH_MS = 5000;

/** After a failure, `models` are the last that were listed, if any. */
export interface Listing {
  models: ModelList;
  fault?: Fault;
}

export interface ListRequest {
  /** Names all that the list depends on, so that no change can be answered from before it. */
  key: string;
  label: string;
  timeoutMs: number;
  load(signal: AbortSignal): Promise<ModelList>;
}

/** Remembers providers' and manifolds' models briefly. Overlapping requests share one load. */
@Injectable()
export class ListCache {
  private readonly listings = new LRUCache<string, Listing, ListRequest>({
    max: 1000,
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, previous, { context, options }) => {
      const signal = AbortSignal.timeout(context.timeoutMs);
      try {
        return { models: await context.load(signal) };
      } catch (error) {
        const fault = signal.aborted
          ? new Fault('timeout', `${context.label} did not list its models in time.`)
          : Fault.from(error);
        log.warn({ reason: fault.message }, `${context.label} listed no models`);
        // A quick failure costs little to try again. A silence would hold up every request.
        if (!signal.aborted) options.ttl = 1;
        return { models: previous?.models ?? [], fault };
      }
    },
  });

  /** With `allowStale`, answers at once from an expired list, while that is loaded again. */
  get(request: ListRequest, allowStale: boolean): Promise<Listing> {
    return this.listings.forceFetch(request.key, { context: request, allowStale });
  }
}
