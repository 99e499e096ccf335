// What Penstock assumes of NATS and PostgreSQL, against the servers themselves.
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { connectNats } from '@penstock/bus';
import { openPostgres } from '@penstock/db';
import { Daemon, findProgram, freePort, localServers } from '@penstock/local-cluster';
import { log } from '@penstock/logging';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';

const API = { role: 'api', pool: 'default' } as const;

describe.runIf(inject('topology') === 'cluster')('the servers', () => {
  let folder: string;
  let servers: Awaited<ReturnType<typeof localServers>>;
  beforeAll(async () => {
    log.level = 'silent';
    folder = await mkdtemp(path.join(tmpdir(), 'penstock-servers-'));
    servers = await localServers(folder, [API], { durable: false });
  });
  afterAll(() => rm(folder, { recursive: true }));

  async function start(daemon: Daemon): Promise<Daemon> {
    onTestFinished(() => daemon.stop());
    await daemon.start();
    return daemon;
  }

  const local = (wanted: string) => start(servers.daemons.find(({ name }) => name === wanted)!);

  async function wireTo(url: string) {
    const wire = await connectNats([url]);
    onTestFinished(() => wire.close());
    return wire;
  }

  test('NATS keeps three of the largest requests for a process that is busy', async () => {
    await local('nats');
    const url = new URL(servers.urlsFor(API).NATS_URL);
    const sender = await wireTo(url.href);
    const natsPort = Number(url.port);
    let fromNats: Socket;
    const relay = createServer((socket) => {
      fromNats = socket.pipe(connect(natsPort, '127.0.0.1')).on('error', () => {});
      fromNats.on('data', (bytes) => socket.write(bytes));
      socket.on('error', () => {});
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void relay.close());
    url.port = String((relay.address() as AddressInfo).port);
    const [receiver, inbox] = [await wireTo(url.href), 'penstock.inbox.api.default.busy.in'];
    let megabytes = 0;
    receiver.listen(inbox, () => megabytes++);
    await receiver.flush();

    fromNats!.pause();
    for (let sent = 0; sent < 96; sent++) sender.publish(inbox, Buffer.alloc(2 ** 20), 'nobody');
    await sender.flush();
    fromNats!.resume();

    await expect.poll(() => megabytes).toBe(96);
  });

  test('messages are cut to fit the NATS server that a process has moved to', async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const nats = async (maxPayload: number) => {
      const config = path.join(folder, `${maxPayload}.conf`);
      await writeFile(config, `listen: "${address}"\nmax_payload: ${maxPayload}`);
      const command = findProgram('nats-server');
      return start(new Daemon({ name: 'nats', command, args: ['-c', config], ready: /is ready/ }));
    };
    const first = await nats(65_536);
    const wire = await wireTo(`nats://${address}`);
    expect(wire.maxPayload).toBe(65_536);

    await first.stop();
    await nats(4096);

    await expect.poll(() => wire.maxPayload).toBe(4096);
  });

  test("times are true whatever `options` the database's address has", async () => {
    await local('postgres');
    const url = new URL(servers.urlsFor(API).DATABASE_URL);
    url.searchParams.set('options', '-c TimeZone=Asia/Tokyo');
    const database = await openPostgres(url.href);
    onTestFinished(() => database.close());

    expect(await database.prisma.$queryRaw`SELECT 'epoch'::timestamptz AS time`).toEqual([
      { time: new Date(0) },
    ]);
  });
});
