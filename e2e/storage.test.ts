// Other homes for the data. These need the cluster's servers, whichever topology they start.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { AuditLog } from '@penstock/audit';
import { openPostgres } from '@penstock/db';
import { RedisQueue } from '@penstock/job-queue/redis';
import { Daemon, findProgram, freePort, postgresServer } from '@penstock/local-cluster';
import { log } from '@penstock/logging';
import { connectRedis } from '@penstock/redis';
import { readSettings } from '@penstock/settings';
import { emptyDatabase, gate, Penstock } from '@penstock/testing';
import { execa, execaNode } from 'execa';
import { afterAll, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';

const folder = await mkdtemp(path.join(tmpdir(), 'penstock-storage-'));
afterAll(() => rm(folder, { recursive: true }));

const PIPE = `
from pydantic import BaseModel
class Pipe:
    class Valves(BaseModel):
        api_key: str = ""
    def __init__(self): self.valves = self.Valves()
    def pipe(self, body): return f"The key has {len(self.valves.api_key)} letters"`;

describe.runIf(inject('topology') === 'cluster')('storage', () => {
  test('everything survives the move to PostgreSQL, and then a dump and its restoring', async () => {
    const { entry } = inject('build');
    const penstock = new Penstock({ topology: 'embedded', entry, template: await emptyDatabase() });
    const { daemon, url } = postgresServer(path.join(folder, 'postgres'), await freePort(), false);
    onTestFinished(() => penstock.close().finally(() => daemon.stop()));
    await Promise.all([penstock.open(), daemon.start()]);
    const { admin } = penstock;
    const pipe = await penstock.installPipe(PIPE, { valves: { api_key: 'twelve chars' } });
    const [chat, odd] = [await admin.newChat(), '("quoted", \\ and\n换行)'];
    await admin.chat(odd, { chat_id: chat });
    const file = (await admin.upload('a.txt', odd)).body.id;

    const expectEverything = async () => {
      expect((await admin.answerIn(chat)).content).toBe(odd);
      expect(await admin.get(`/api/v1/files/${file}/content`)).toBe(odd);
      const again = { model: pipe.id, chat_id: await admin.newChat() };
      expect((await admin.chat('Hi', again)).text).toBe('The key has 12 letters');
      expect(await admin.get('/api/v1/audit/verify')).toMatchObject({ ok: true, first: 1 });
    };
    const env = { PENSTOCK_DATA_DIR: penstock.dataDir, DATABASE_URL: url };
    const move = () => execaNode(entry, ['move-database'], { env });
    await penstock.stop();
    await move();
    await expect(move()).rejects.toThrow('already in use');
    await penstock.deployment.reconfigure({ DATABASE_URL: url });
    await expectEverything();

    const [dump, restored] = [path.join(folder, 'dump'), url.replace(/postgres$/, 'restored')];
    await execa(findProgram('pg_dump'), ['--format=custom', `--file=${dump}`, url]);
    await execa(findProgram('psql'), [url, '--command=CREATE DATABASE restored']);
    await execa(findProgram('pg_restore'), [
      '--no-owner',
      '--single-transaction',
      `--dbname=${restored}`,
      dump,
    ]);
    await penstock.deployment.reconfigure({ DATABASE_URL: restored });
    await expectEverything();
  }, 180_000);

  test('the audit is written while changes occupy every other connection', async () => {
    const { daemon, url } = postgresServer(path.join(folder, 'crowded'), await freePort(), false);
    onTestFinished(() => daemon.stop());
    await daemon.start();
    const database = await openPostgres(url);
    const audit = await AuditLog.start(database, 'crowded');
    const event = { action: 'user.update', actor: null };
    const stuck = gate();
    let begun = 0;
    const changes = Array.from({ length: 10 }, () =>
      audit.change(event, async () => (begun++, stuck())),
    );
    await expect.poll(() => begun).toBe(10);

    await expect(audit.record(event, 'denied')).resolves.toBeUndefined();

    stuck.open();
    await Promise.allSettled(changes);
    await audit.stop();
    await database.close();
  });

  async function startRedis(lines: string[], ...args: string[]): Promise<number> {
    const port = await freePort();
    const config = path.join(folder, `${port}.conf`);
    await writeFile(
      config,
      [`port ${port}`, 'bind 127.0.0.1', 'requirepass a,b', ...lines].join('\n'),
    );
    const ready = /ready to accept|Sentinel ID/i;
    const command = findProgram('redis-server');
    const daemon = new Daemon({
      name: 'redis',
      command,
      args: [config, ...args],
      ready,
      options: { cwd: folder },
    });
    onTestFinished(() => daemon.kill());
    await daemon.start();
    return port;
  }

  const arrangements = {
    async cluster() {
      const port = await startRedis([
        'cluster-enabled yes',
        `cluster-port ${await freePort()}`,
        'cluster-announce-ip 127.0.0.1',
      ]);
      const ask = (...words: string[]) =>
        execa('redis-cli', ['-p', `${port}`, '-a', 'a,b', 'cluster', ...words]);
      await ask('addslotsrange', '0', '16383');
      await vi.waitFor(async () => expect((await ask('info')).stdout).toContain('state:ok'), {
        timeout: 30_000,
        interval: 200,
      });
      return (at = port) => `redis+cluster://:a,b@127.0.0.1:${at}`;
    },
    async sentinel() {
      const watching = [
        `sentinel monitor main 127.0.0.1 ${await startRedis([])} 1`,
        'sentinel auth-pass main a,b',
      ];
      const port = await startRedis(watching, '--sentinel');
      return (at = port) => `redis+sentinel://:a,b@127.0.0.1:${at}/main`;
    },
  };

  test.each(Object.entries(arrangements))(
    'jobs run through a Redis %s, with one address dead',
    async (_, start) => {
      log.level = 'silent';
      const address = await start();
      const { REDIS_URL } = readSettings({
        REDIS_URL: `${address(await freePort())}, ${address()}`,
      });
      const queue = new RedisQueue(
        { job: { payload: z.string(), attempts: 1, concurrency: 1 } },
        REDIS_URL!,
        'ours',
      );
      onTestFinished(() => queue.close());
      const done: unknown[] = [];
      onTestFinished((await queue.work({ job: async (payload) => void done.push(payload) })).close);

      await queue.add('job', 'hello');

      await expect.poll(() => done).toEqual(['hello']);
    },
  );

  test('a Redis that has become a replica is left, so that its address is looked up again', async () => {
    const redis = connectRedis([`redis://:a,b@127.0.0.1:${await startRedis([])}`], {});
    onTestFinished(() => redis.disconnect());
    const before = await redis.client('ID');
    await redis.replicaof('127.0.0.1', await freePort());

    await expect(redis.set('key', 'value')).rejects.toThrow('READONLY');

    expect(await redis.client('ID')).not.toBe(before);
  });
});
