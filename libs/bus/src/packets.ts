import { frame } from '@penstock/protocol';
import { z } from 'zod';

// A packet is a JSON array of entries, sent in as many fragments as the wire's limit demands.
// Each fragment starts with a line: the sender's address, the packet's serial number, the
// fragment's index, and their count. An opening may add a W3C `traceparent`.

/**
 * A session's number, how many frames came before in it, and a frame. Without a frame it is a
 * heartbeat. The number is positive from the side that opened the session, negative from the other.
 * A packet is shared by many turns, so a malformed frame ends only its own session.
 */
const entry = z.tuple([z.int(), z.int(), frame.optional().catch(['close'])]);
export type Entry = z.infer<typeof entry>;
const packet = z.compile(z.array(entry), { strict: true });

const HEADER = /^([\w-]{1,20}\.[\w-]{1,63}\.\w{1,32}) (\d+) (\d+) (\d+)(?: ([\da-f-]{55}))?$/;
const MAX_HEADER_BYTES = 216;

let lastSerial = 0;

export function fragmentsOf(
  from: string,
  entries: string[],
  maxPayload: number,
  traceparent?: string,
): Uint8Array[] {
  const body = Buffer.from(`[${entries.join(',')}]`);
  const size = maxPayload - MAX_HEADER_BYTES;
  const count = Math.ceil(body.length / size);
  const serial = ++lastSerial;
  const trace = traceparent ? ` ${traceparent}` : '';
  return Array.from({ length: count }, (_, index) =>
    Buffer.concat([
      Buffer.from(`${from} ${serial} ${index} ${count}${trace}\n`),
      body.subarray(index * size, (index + 1) * size),
    ]),
  );
}

export interface Fragment {
  from: string;
  serial: string;
  index: number;
  count: number;
  traceparent?: string;
  body: Buffer;
}

export function readFragment(bytes: Uint8Array): Fragment {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = buffer.indexOf('\n');
  const [, from, serial, index, count, traceparent] =
    HEADER.exec(buffer.toString('latin1', 0, end)) ?? [];
  if (!from || !serial) throw new Error('A message has no header.');
  const body = buffer.subarray(end + 1);
  return { from, serial, index: Number(index), count: Number(count), traceparent, body };
}

export function readEntries(body: Buffer): Entry[] {
  return packet.parse(JSON.parse(body.toString()));
}

/** Joins one sender's fragments. A packet with a gap is dropped, which its sessions then notice. */
export class Reassembly {
  private parts: Buffer[] = [];
  private serial?: string;

  add({ serial, index, count, body }: Fragment): Entry[] {
    if (serial !== this.serial || index !== this.parts.length) this.parts = [];
    this.serial = serial;
    if (index === this.parts.length) this.parts.push(body);
    if (this.parts.length < count) return [];
    return readEntries(count === 1 ? this.parts.pop()! : Buffer.concat(this.parts.splice(0)));
  }
}
