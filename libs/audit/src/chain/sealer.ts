import type { Statement } from '@penstock/db';

import { type ItemRow, itemOf, RECORD_COLUMNS } from '../item.ts';
import { type Chain, MOVE_ENDS } from './chain.ts';

const BATCH = 1000;
const VACUUM_EVERY = 5000;

const CLOSED: Statement = {
  name: 'seal-closed',
  text: `SELECT ${RECORD_COLUMNS}, EXISTS (SELECT FROM audit_chain WHERE id = record.id) AS sealed
    FROM audit_records record WHERE open_on IS NULL ORDER BY id LIMIT ${BATCH}`,
};
const SEAL: Statement = {
  name: 'seal',
  text: `WITH moved AS (${MOVE_ENDS}),
    taken AS (DELETE FROM audit_records WHERE id = ANY($5::uuid[]) AND EXISTS (SELECT FROM moved) RETURNING *)
    INSERT INTO audit_chain (${RECORD_COLUMNS}, sequence, digest)
    SELECT ${RECORD_COLUMNS}, sequence, decode(digest, 'hex')
    FROM taken JOIN json_to_recordset($6::text::json) AS seal (id uuid, sequence bigint, digest text) USING (id)`,
};
const VACUUM: Statement = { name: 'seal-vacuum', text: 'VACUUM (TRUNCATE false) audit_records' };

/** Moves finished records into the chain. Of several sealers, each batch goes to exactly one. */
export class Sealer {
  private sinceVacuum = 0;

  constructor(private readonly chain: Chain) {}

  /** Resolves to whether more may be waiting. */
  async sealBatch(): Promise<boolean> {
    const { chain } = this;
    const ends = await chain.ends();
    const rows = await chain.database.query<ItemRow & { sealed: boolean }>(CLOSED, []);
    if (rows.length === 0) return false;
    // Signing on top of a forgery would launder it.
    if (!chain.isSigned(ends)) throw new Error("The chain's ends are forged, or the key is wrong.");

    let { head } = ends;
    // A commit whose answer was lost is written again, perhaps after its record has been sealed.
    const seals = rows
      .filter(({ sealed }) => !sealed)
      .map((row) => ({ id: row.id, ...(head = chain.next(head, itemOf(row))) }));
    const ids = rows.map(({ id }) => id);
    await chain.database.query(SEAL, [...chain.move(ends, { head }), ids, JSON.stringify(seals)]);
    await this.tidy(rows.length);
    return rows.length === BATCH;
  }

  /** Every row here is short-lived, and the embedded database has no autovacuum. */
  private async tidy(removed: number): Promise<void> {
    if ((this.sinceVacuum += removed) < VACUUM_EVERY) return;
    this.sinceVacuum = 0;
    await this.chain.database.query(VACUUM, []);
  }
}
