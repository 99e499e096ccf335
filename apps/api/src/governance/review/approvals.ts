import { ConflictException, Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import type { Transaction } from '@penstock/db';
import { sealContext } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';

import { ReviewRule } from '../../access/review-rule.ts';
import { requireWritten, revise } from '../../http/revisions.ts';
import type { Requester } from '../../identity/caller.ts';
import { pluginEventOf } from '../../plugins/installed-plugin.ts';
import type { PolicyChoices } from '../../plugins/policy/policy.ts';
import { liveAt, lockPlugin } from '../../plugins/source/release.ts';
import { asksOf, withGranted } from './asks.ts';
import { History, type VersionAddress } from './history.ts';
import type { ApprovalForm } from './review-forms.ts';

/** Decisions on versions under review. A version never changes, so its id names what was read. */
@Injectable()
export class Approvals {
  constructor(
    private readonly history: History,
    private readonly rule: ReviewRule,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  /** The code and what it is granted go live together. */
  approve(address: VersionAddress, form: ApprovalForm, by: Requester): Promise<void> {
    const { kind, id, versionId } = address;
    const { against, reason } = form;
    return revise(async () => {
      const { proposed, row } = await this.history.find(address, by);
      const granted = chosen(asksOf(proposed.manifest, proposed.policy).new, form.grant);
      const detail = { version_id: versionId, author_id: row.authorId, granted, reason };
      const event = pluginEventOf('plugin.approve', proposed, by.actor, detail);
      await this.rule.checkApproval(event, row.authorId);

      const { value: choices, seal } = proposed.policyChoices;
      const sealedPolicy =
        Object.keys(granted).length > 0
          ? this.vault.seal(withGranted(choices, granted), sealContext(address, 'policy'))
          : seal;
      const labels = {
        name: row.submission?.name ?? undefined,
        meta: row.submission?.meta ?? undefined,
      };

      await this.audit.change(event, async (tx) => {
        const current = await lockPlugin(tx, proposed);
        await decide(tx, versionId, 'approved', reason, by.actor);
        if (against !== undefined && against !== (current.isApproved ? current.versionId : null)) {
          throw new ConflictException('Another version has gone live since. Read the diff again.');
        }
        const data = { ...labels, ...liveAt(versionId, current), sealedPolicy };
        requireWritten(
          await tx.plugin.updateMany({ where: { kind, id, sealedPolicy: seal }, data }),
        );
      });
    });
  }

  async reject(address: VersionAddress, reason: string, by: Requester): Promise<void> {
    const { proposed, row } = await this.history.find(address, by);
    const detail = { version_id: row.id, author_id: row.authorId, reason };
    await this.audit.change(pluginEventOf('plugin.reject', proposed, by.actor, detail), (tx) =>
      decide(tx, row.id, 'rejected', reason, by.actor),
    );
  }
}

export class NotPending extends ConflictException {
  constructor() {
    super('This version is not under review: it has been decided on, or a newer one was saved.');
  }
}

async function decide(
  tx: Transaction,
  versionId: string,
  status: 'approved' | 'rejected',
  reason: string | undefined,
  reviewer: Actor,
): Promise<void> {
  const { count } = await tx.submission.updateMany({
    where: { versionId, status: 'pending' },
    data: { status, reason, reviewerId: reviewer.id, decidedAt: new Date() },
  });
  if (count === 0) throw new NotPending();
}

function chosen(asked: PolicyChoices, grant: ApprovalForm['grant']): PolicyChoices {
  const isChosen = (field: string): boolean =>
    Array.isArray(grant) ? grant.some((one) => one === field) : grant;
  return Object.fromEntries(Object.entries(asked).filter(([field]) => isChosen(field)));
}
