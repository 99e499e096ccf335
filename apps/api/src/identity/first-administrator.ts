import { ForbiddenException, Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';
import { log } from '@penstock/logging';
import { BrokenSeal, Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';

import { emailText, type NewUserForm } from '../users/user-forms.ts';
import { creationEvent, newUserRow } from '../users/users.ts';
import type { SignUpForm } from './forms.ts';

const LINK_CONTEXT = 'set-up link';
const LINK_LIFETIME_MS = 24 * 3_600_000;

class SignUpClosed extends ForbiddenException {
  constructor() {
    super('Sign-up is closed. Ask an administrator for an account, or use the set-up link.');
  }
}

/** Creates the first administrator: from the settings, or for whoever can read the server's log. */
@Injectable()
export class FirstAdministrator implements OnModuleInit {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  async onModuleInit(): Promise<void> {
    const { PENSTOCK_ADMIN_EMAIL: email, PENSTOCK_ADMIN_PASSWORD: password } = this.settings;
    if (!email || !password || (await this.exists())) return;
    try {
      await this.create({ name: 'Administrator', email: emailText.parse(email), password });
    } catch (error) {
      const anotherReplicaWasFirst = error instanceof SignUpClosed;
      if (!anotherReplicaWasFirst) throw error;
    }
  }

  /** The link's token is its sealed expiry time, so that any replica can check it. */
  async offerSetup(serverUrl: string): Promise<void> {
    if (await this.exists()) return;
    const token = this.vault.seal(Date.now() + LINK_LIFETIME_MS, LINK_CONTEXT);
    log.warn(`To create the first administrator, open ${serverUrl}/setup?token=${token} (one use)`);
  }

  async signUp(form: SignUpForm, ip: string): Promise<void> {
    if (!this.isLive(form.setup_token) || (await this.exists())) {
      const detail = { email: form.email, ip };
      await this.audit.record({ action: 'auth.signup', actor: null, detail }, 'denied');
      throw new SignUpClosed();
    }
    await this.create(form);
  }

  private async create(form: Omit<NewUserForm, 'role'>): Promise<void> {
    const data = await newUserRow({ ...form, role: 'admin' });
    await this.audit.change(creationEvent(data, null), async (tx) => {
      const flag = { name: 'first-administrator' };
      const { count } = await tx.flag.createMany({ data: flag, skipDuplicates: true });
      if (count === 0) throw new SignUpClosed();
      await tx.user.create({ data });
    });
  }

  async exists(): Promise<boolean> {
    return (await this.database.prisma.user.count({ where: { role: 'admin' } })) > 0;
  }

  private isLive(token: string): boolean {
    try {
      return Number(this.vault.open(token, LINK_CONTEXT)) > Date.now();
    } catch (error) {
      if (error instanceof BrokenSeal) return false;
      throw error;
    }
  }
}
