import { LRUCache } from 'lru-cache';

const LONGEST_REST_MS = 300_000;

interface Deployment {
  connectionId: string;
  model: string;
}

const keyOf = ({ connectionId, model }: Deployment): string => `${connectionId} ${model}`;

/** The models that have asked this replica for a pause. Meanwhile, other connections come first. */
export class Rests {
  private readonly resting = new LRUCache<string, true>({ max: 10_000, ttl: LONGEST_REST_MS });

  begin(deployment: Deployment, ms: number): void {
    const ttl = Math.min(Math.ceil(ms), LONGEST_REST_MS);
    if (ttl > 0) this.resting.set(keyOf(deployment), true, { ttl });
  }

  has(deployment: Deployment): boolean {
    return this.resting.has(keyOf(deployment));
  }

  restedFirst<One extends Deployment>(deployments: One[]): One[] {
    return deployments.toSorted((a, b) => Number(this.has(a)) - Number(this.has(b)));
  }
}
