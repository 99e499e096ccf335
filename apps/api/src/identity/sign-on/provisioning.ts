import { ForbiddenException, Inject, Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database, type User } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import { newUserForm } from '../../users/user-forms.ts';
import { creationEvent, newUserRow } from '../../users/users.ts';
import { isWithheld, mappedRole, namesAt } from './claims.ts';
import type { Assertion } from './identity-provider.ts';

/** Gives the account of someone whom the provider vouches for, in line with what it says of them. */
@Injectable()
export class Provisioning {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  async userFor(assertion: Assertion): Promise<User> {
    const { issuer, subject, claims } = assertion;
    this.refuseWithheld(claims);
    const where = { issuer_subject: { issuer, subject } };
    const user =
      (await this.database.prisma.user.findUnique({ where })) ?? (await this.byAddress(assertion));
    if (!user.isActive) throw new ForbiddenException('This account has been deactivated.');

    const stated = {
      issuer,
      subject,
      name: nameIn(claims),
      role: mappedRole(claims, this.settings),
    };
    const data = Object.fromEntries(
      Object.entries(stated).filter(
        ([field, value]) => value && value !== user[field as keyof User],
      ),
    );
    const { joined, left } = await this.groupChanges(user, claims);
    // Any write to a user makes every replica plan afresh, so most sign-ons should make none.
    if (Object.keys(data).length + joined.length + left.length === 0) return user;

    const memberships = {
      deleteMany: { groupId: { in: left } },
      createMany: { data: joined.map((groupId) => ({ groupId })), skipDuplicates: true },
    };
    const detail = { user_id: user.id, ...data, joined_groups: joined, left_groups: left };
    return this.audit.change({ action: 'user.update', actor: null, detail }, (tx) =>
      tx.user.update({ where: { id: user.id }, data: { ...data, memberships } }),
    );
  }

  /** To go on would strip the user of their groups, or else keep those that they have left. */
  private refuseWithheld(claims: JsonObject): void {
    const { PENSTOCK_OIDC_GROUPS_CLAIM: groups, PENSTOCK_OIDC_ROLES_CLAIM: roles } = this.settings;
    const withheld = [groups, roles].find((name) => name && isWithheld(claims, name));
    if (!withheld) return;
    throw new ForbiddenException(
      `The identity provider left out your "${withheld}" claim, as it does when you are in too many groups. ` +
        'Ask an administrator to have it send only the groups assigned to this application.',
    );
  }

  /** An unverified address makes no account either, or its true owner would later be given that. */
  private async byAddress({ issuer, subject, claims }: Assertion): Promise<User> {
    const { data: email } = newUserForm.shape.email.safeParse(claims['email']);
    if (!email) throw new ForbiddenException('The identity provider gave no e-mail address.');
    const isVerified = claims['email_verified'] ?? this.settings.PENSTOCK_OIDC_TRUST_EMAIL === 'on';
    if (isVerified !== true && isVerified !== 'true') {
      throw new ForbiddenException('The identity provider has not verified your e-mail address.');
    }

    const known = await this.database.prisma.user.findUnique({ where: { email } });
    if (known?.issuer === issuer) {
      throw new ForbiddenException("This e-mail address belongs to someone else's account.");
    }
    if (known) return known;

    const role = mappedRole(claims, this.settings) ?? this.settings.PENSTOCK_OIDC_DEFAULT_ROLE;
    const row = await newUserRow({ email, role, name: nameIn(claims) ?? email });
    const data = { ...row, issuer, subject };
    return this.audit.change(creationEvent(row, null), (tx) => tx.user.create({ data }));
  }

  private async groupChanges(
    { id: userId }: User,
    claims: JsonObject,
  ): Promise<Record<'joined' | 'left', string[]>> {
    const claim = this.settings.PENSTOCK_OIDC_GROUPS_CLAIM;
    if (!claim) return { joined: [], left: [] };
    const names = namesAt(claims, claim);
    const [joined, left] = await Promise.all(
      [
        { name: { in: names }, members: { none: { userId } } },
        { name: { notIn: names }, members: { some: { userId } } },
      ].map(async (where) => {
        const groups = await this.database.prisma.group.findMany({ where, select: { id: true } });
        return groups.map(({ id }) => id);
      }),
    );
    return { joined: joined!, left: left! };
  }
}

function nameIn(claims: JsonObject): string | undefined {
  return newUserForm.shape.name.safeParse(claims['name']).data;
}
