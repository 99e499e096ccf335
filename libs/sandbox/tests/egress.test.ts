import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';

import { Gateway } from '../src/egress/gateway.ts';
import { dropRoot, KERNELS, LINUX, listen, useBench } from './sandbox.fixture.ts';

dropRoot();

describe.runIf(LINUX).each(KERNELS)('under %s', (_name, environment) => {
  let lookedUp: string[];
  let arrivals: number;
  let port: number;
  const bench = useBench(environment, async (name) => {
    lookedUp.push(name);
    return name.startsWith('missing') ? [] : ['127.0.0.1'];
  });
  const greet = (host: string, egress: string[], to = port) =>
    bench().run(
      `
      import errno, socket
      try: print(socket.create_connection(("${host}", ${to})).recv(5).decode())
      except OSError as error: print(errno.errorcode.get(error.errno, error.strerror))`,
      { egress },
    );

  beforeAll(async () => {
    port = await listen(createServer((socket) => socket.end('hello', () => arrivals++)));
  });
  beforeEach(() => {
    [lookedUp, arrivals] = [[], 0];
  });

  test('a name without a grant is refused, named, and never looked up', async () => {
    const { stdout, connections } = await greet('DB.corp.test', ['other.test:443']);
    const grant = `db.corp.test:${port}`;
    expect(connections).toEqual([{ host: 'db.corp.test', port, allowed: false, grant }]);
    expect([stdout, lookedUp, arrivals]).toEqual(['EACCES', [], 0]);
  });

  test('a granted name that leads to loopback needs a grant for the address too', async () => {
    const [byName, byAddress] = [`db.corp.test:${port}`, `127.0.0.1:${port}`];
    const connection = { host: 'db.corp.test', port, grant: byAddress };
    expect(await greet('db.corp.test', [byName, 'public'])).toMatchObject({
      stdout: 'EACCES',
      connections: [{ ...connection, allowed: false }],
    });
    expect(await greet('db.corp.test', [byName, byAddress])).toMatchObject({
      stdout: 'hello',
      connections: [{ ...connection, allowed: true }],
    });
    expect([lookedUp, arrivals]).toEqual([['db.corp.test', 'db.corp.test'], 1]);
  });

  test('a connection is whole although other sandboxes end while it is handed over', async () => {
    const child = bench().start(
      `
      import os, socket
      print(os.getppid())
      print({socket.create_connection(("127.0.0.1", ${port})).recv(5) for _ in range(100)})`,
      { egress: [`127.0.0.1:${port}`] },
    );
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const supervisor = String((await lines.next()).value);
    const endings = spawn('sh', ['-c', 'while kill -CHLD "$0"; do :; done', supervisor]);
    onTestFinished(() => void endings.kill());

    expect((await lines.next()).value ?? (await text(child.stderr))).toBe("{b'hello'}");
  });

  test('a grant covers its own port, however the address is written', async () => {
    for (const host of ['localhost', '127.0.0.1', '0x7f.1']) {
      expect((await greet(host, [`localhost:${port}`])).stdout).toBe('hello');
      expect((await greet(host, [`localhost:${port - 1}`])).stdout).toBe('EACCES');
    }
  });

  test('a missing name and a closed port fail as they would outside', async () => {
    const server = createServer();
    const closed = await listen(server);
    await once(server.close(), 'close');
    expect((await greet('missing.test', ['127.0.0.0/8'])).stdout).toBe('Name or service not known');
    expect((await greet('here.test', ['127.0.0.0/8'], closed)).stdout).toBe('ECONNREFUSED');
  });

  test('an address swapped while it is being judged is not the one connected to', async () => {
    const granted = await listen(createServer((socket) => socket.destroy()));
    const { stdout } = await bench().run(
      `
      import ctypes, socket, sys, threading
      sys.setswitchinterval(1e-5)
      address = ctypes.create_string_buffer(b"\\2\\0\\0\\0\\x7f\\0\\0\\1", 16)
      ports = [number.to_bytes(2) for number in (${granted}, ${port})]
      def swap():
          while True:
              for number in ports: address[2:4] = number
      address[2:4] = ports[0]
      threading.Thread(target=swap, daemon=True).start()
      libc, reached = ctypes.CDLL(None), []
      while len(reached) < 50:
          with socket.socket() as s:
              if libc.connect(s.fileno(), address, 16) == 0: reached.append(s)
      print(len(reached))`,
      { egress: [`127.0.0.1:${granted}`] },
    );
    expect([stdout, arrivals]).toEqual(['50', 0]);
  });

  test('a bad grant is refused by name', () => {
    expect(() => bench().start('', { egress: ['example.com'] })).toThrow('"example.com" is not');
  });
});

test('the gateway serves a ticket once, and nobody without one', async () => {
  const gateway = await Gateway.open();
  const { address, port, ticket = '' } = gateway.expect((socket) => socket.end('served'));
  const present = (given: string) => text(connect(port, address).end(given));
  expect(await present('0'.repeat(ticket.length))).toBe('');
  expect(await present(ticket)).toBe('served');
  expect(await present(ticket)).toBe('');
  gateway.close();
});
