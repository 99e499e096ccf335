import { ForbiddenException, Inject, Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import { SETTINGS, type Settings } from '@penstock/settings';

/** Whose code goes live unreviewed, and who may approve the rest. Refusals are audited. */
@Injectable()
export class ReviewRule {
  private readonly takesTwo: boolean;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly audit: AuditLog,
  ) {
    this.takesTwo = settings.PENSTOCK_TWO_PERSON_RULE === 'on';
  }

  /** Every save asks, whether it creates, updates or rolls back. Null is Penstock itself. */
  async goesLive(author: Actor | null): Promise<boolean> {
    if (author?.delegate) {
      // The key's owner could save in another's name, and then approve in their own.
      await this.refuse(
        { action: 'plugin.submit', actor: author },
        'A delegate key saves no code.',
      );
    }
    return author === null || (author.role === 'admin' && !this.takesTwo);
  }

  async checkApproval(approval: AuditEvent, authorId: string): Promise<void> {
    if (this.takesTwo && approval.actor?.id === authorId) {
      const reason = 'Another administrator must approve your version (PENSTOCK_TWO_PERSON_RULE).';
      await this.refuse(approval, reason);
    }
  }

  /** For a change that would run code which has no version for a second person to approve. */
  async checkUnreviewable(change: AuditEvent, what: string): Promise<void> {
    if (!this.takesTwo) return;
    const reason = `${what} could run code that nobody has reviewed (PENSTOCK_TWO_PERSON_RULE).`;
    await this.refuse(change, reason);
  }

  private async refuse(event: AuditEvent, reason: string): Promise<never> {
    await this.audit.record({ ...event, detail: { ...event.detail, reason } }, 'denied');
    throw new ForbiddenException(reason);
  }
}
