interface Ending {
  onEnd(listener: () => void): void;
}

/** The sessions with workers that a turn's tools keep from one call to the next. */
export class KeptSessions {
  private readonly slots = new Map<string, { key: string; session: Ending }>();

  /** The slot's session, for as long as it lasts and `key` stays the same. Else a new one. */
  get<Session extends Ending>(slot: string, key: string, open: () => Session): Session {
    const known = this.slots.get(slot);
    if (known?.key === key) return known.session as Session;
    const session = open();
    this.slots.set(slot, { key, session });
    session.onEnd(() => this.forget(session));
    return session;
  }

  forget(session: Ending): void {
    for (const [slot, known] of this.slots) if (known.session === session) this.slots.delete(slot);
  }
}
