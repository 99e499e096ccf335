import { unescape } from 'node:querystring';

import { BadRequestException, Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { failedWith } from '@penstock/db';

import { newUserForm } from '../../users/user-forms.ts';
import { creationEvent, newUserRow } from '../../users/users.ts';
import { Accounts, type FoundAccount } from '../accounts.ts';
import { actorOf, approved, type Caller, type RequestHead } from '../caller.ts';
import { NotPermitted } from '../permissions.ts';

const namedUser = newUserForm.pick({ email: true, name: true });

/** Empty if the request names a user, but not their address. */
export function namedUserOf({ headers }: RequestHead): string | undefined {
  const email = headers['x-openwebui-user-email'];
  if (email !== undefined) return String(email);
  return headers['x-openwebui-user-id'] === undefined ? undefined : '';
}

/** Lets a front end, such as Open WebUI, call for its users with one key. */
@Injectable()
export class Delegation {
  constructor(
    private readonly accounts: Accounts,
    private readonly audit: AuditLog,
  ) {}

  /** Whom the request is for: the credential's holder, or the user whom they name. */
  async resolve(holder: Caller, request: RequestHead): Promise<Caller> {
    const email = namedUserOf(request);
    if (!holder.key?.scopes.includes('delegate')) {
      if (email === undefined) return holder;
      // Or a key made without the scope would give its owner's rights to all of the front end.
      throw new NotPermitted(holder, 'X-OpenWebUI-User-* takes a key with the scope "delegate"');
    }
    if (holder.role !== 'admin') {
      throw new NotPermitted(holder, 'the owner of this key is no longer an administrator');
    }
    if (email === undefined) return withoutAdministration(holder);

    const user = await this.findOrCreate(email, holder, request);
    if (!user.isActive) throw new NotPermitted(holder, `${user.email} has been deactivated`);
    const { auth, key, expiresAt } = holder;
    const delegate = { id: holder.id, email: holder.email };
    return withoutAdministration({ ...approved(user), auth, key, expiresAt, delegate });
  }

  private async findOrCreate(
    email: string,
    holder: Caller,
    request: RequestHead,
  ): Promise<FoundAccount> {
    const given = unescape(String(request.headers['x-openwebui-user-name'] ?? ''));
    const name = (given.trim() || email).slice(0, 256);
    const { data: named } = namedUser.safeParse({ email, name });
    if (!named) throw new BadRequestException('X-OpenWebUI-User-Email must be an e-mail address.');
    const known = await this.accounts.byEmail(named.email);
    if (known) return known;

    const data = await newUserRow({ ...named, role: 'user' });
    await this.audit
      .change(creationEvent(data, actorOf(holder, request)), (tx) => tx.user.create({ data }))
      .catch((error: unknown) => {
        const anotherRequestWasFirst = failedWith(error, 'duplicate');
        if (!anotherRequestWasFirst) throw error;
      });
    return this.findOrCreate(email, holder, request);
  }
}

function withoutAdministration(caller: Caller): Caller {
  if (caller.role !== 'admin') return caller;
  return { ...caller, role: 'user', profile: { ...caller.profile, role: 'user' } };
}
