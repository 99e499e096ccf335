import type { JsonObject } from '@penstock/protocol';
import { LRUCache } from 'lru-cache';

const MAX_USERS = 1024;

export interface Lease {
  state: object;
  release(): void;
}

/** Where a turn gets its `state` from. */
export interface State {
  lease(user: string): Lease;
}

export class SharedState implements State {
  private state?: object;

  constructor(private readonly initial: () => object) {}

  lease(): Lease {
    return { state: (this.state ??= this.initial()), release() {} };
  }
}

/** A turn works on a shallow copy of its user's state, and hands back what it has assigned. */
export class PerUserState implements State {
  private readonly users: LRUCache<string, JsonObject>;

  constructor(initial: () => object) {
    this.users = new LRUCache({ max: MAX_USERS, memoMethod: () => initial() as JsonObject });
  }

  lease(user: string): Lease {
    const own = this.users.memo(user);
    // A Map or a class's instance has no fields to copy, and is the user's as a whole.
    if (Object.getPrototypeOf(own) !== Object.prototype) return { state: own, release() {} };
    const [before, state] = [{ ...own }, { ...own }];
    const release = (): void => {
      for (const key of Object.keys({ ...before, ...state })) {
        if (!Object.hasOwn(state, key)) delete own[key];
        else if (!Object.is(state[key], before[key])) own[key] = state[key];
      }
    };
    return { state, release };
  }
}
