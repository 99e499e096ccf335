import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** Something that happens between two pieces of a reply. */
export type Interruption = (response: ServerResponse) => Promise<unknown>;

export interface Gate extends Interruption {
  /** Resolves once a reply is waiting here. */
  reached: Promise<void>;
  open(): void;
}

/** Holds every reply that reaches it until the test opens it. */
export function gate(): Gate {
  const reached = latch();
  const opened = latch();
  const wait = (): Promise<void> => {
    reached.release();
    return opened.released;
  };
  return Object.assign(wait, { reached: reached.released, open: opened.release });
}

export function pause(milliseconds: number): Interruption {
  return () => sleep(milliseconds);
}

/** Sends nothing more, until the caller gives up. */
export const hang: Interruption = (response) => once(response, 'close');

/** Drops the connection, once what came before has been sent. */
export const cut: Interruption = (response) => {
  response.socket?.destroySoon();
  return hang(response);
};

function latch(): { released: Promise<void>; release: () => void } {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  return { released, release };
}
