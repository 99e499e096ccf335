import { createHmac } from 'node:crypto';

import { Inject, Injectable } from '@nestjs/common';
import { redact } from '@penstock/redaction';
import { Vault } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';

const MAX_CONTENT_LENGTH = 16_384;
/** Longer than any value that is masked, so that none is cut in two before it has been. */
const MARGIN = 1024;

export interface Exhibit {
  bytes: number;
  digest: string;
  content?: string;
}

/** What the audit keeps of arguments and results. The digest is keyed, so it confirms no guess. */
@Injectable()
export class Evidence {
  private readonly key: string;
  private readonly keepsContent: boolean;

  constructor(vault: Vault, @Inject(SETTINGS) settings: Settings) {
    this.key = vault.derive('audit content');
    this.keepsContent = settings.PENSTOCK_AUDIT_CONTENT === 'redacted';
  }

  of(value: unknown): Exhibit {
    const text = typeof value === 'string' ? value : JSON.stringify(value ?? null);
    const digest = createHmac('sha256', this.key).update(text).digest('hex');
    return { bytes: Buffer.byteLength(text), digest };
  }

  /** As `of`, with the beginning of the text where the operator has asked for it. */
  quoting(text: string): Exhibit {
    if (!this.keepsContent) return this.of(text);
    const start = text.slice(0, MAX_CONTENT_LENGTH + MARGIN);
    const masked = redact(start);
    return { ...this.of(text), content: start === text ? masked : masked.slice(0, -MARGIN) };
  }
}
