import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const FORMAT = 'v1';
const ROOT_CONTEXT = 'derivation root';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The value was sealed with another key or for another context, or has been altered. */
export class BrokenSeal extends Error {}

/**
 * Encrypts JSON values for storage. The context names where a value belongs, such as one plugin's
 * valves, and is needed again to open it: a sealed value copied to another row is useless there.
 */
export class Vault {
  readonly #key: Uint8Array;
  #derivationKey: Uint8Array;

  constructor(secret: string) {
    this.#key = new Uint8Array(hkdfSync('sha256', secret, '', 'penstock vault', 32));
    this.#derivationKey = new Uint8Array(hkdfSync('sha256', secret, '', 'penstock derived', 32));
  }

  seal(value: unknown, context: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce).setAAD(Buffer.from(context));
    const encrypted = [cipher.update(JSON.stringify(value), 'utf8'), cipher.final()];
    const parts = [Buffer.from(context), Buffer.concat([nonce, ...encrypted, cipher.getAuthTag()])];
    return [FORMAT, ...parts.map((part) => part.toString('base64url'))].join('.');
  }

  /** For a change of key. Nothing else trusts the context that a sealed value states. */
  resealFor(successor: Vault, sealed: string): string {
    const context = Buffer.from(sealed.split('.')[1] ?? '', 'base64url').toString();
    return successor.seal(this.open(sealed, context), context);
  }

  /** What `derive` rests on, sealed for storage so that it can outlive a change of key. */
  sealRoot(): string {
    return this.seal(Buffer.from(this.#derivationKey).toString('hex'), ROOT_CONTEXT);
  }

  adoptRoot(sealed: string): void {
    this.#derivationKey = Buffer.from(this.open(sealed, ROOT_CONTEXT) as string, 'hex');
  }

  /** A secret of the context's own: always the same, and no clue to any other. */
  derive(context: string): string {
    return createHmac('sha256', this.#derivationKey).update(context).digest('hex');
  }

  open(sealed: string, context: string): unknown {
    try {
      const bytes = Buffer.from(sealed.split('.')[2] ?? '', 'base64url');
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, this.#key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(context))
        .setAuthTag(bytes.subarray(-TAG_BYTES));
      const plain = [decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()];
      return JSON.parse(Buffer.concat(plain).toString());
    } catch (cause) {
      throw new BrokenSeal(`Cannot open what was sealed for ${context}.`, { cause });
    }
  }
}
