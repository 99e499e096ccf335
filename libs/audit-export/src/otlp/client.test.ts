import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';

import { Metadata, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { describe, expect, onTestFinished, test } from 'vitest';

import { outputLogRecord, resourceOf } from '../log-records.ts';
import { openOtlp } from './client.ts';
import { rpcTypes } from './grpc.ts';
import { readOtlpSettings } from './settings.ts';

const record = outputLogRecord({ time: new Date() } as never, 'a line', resourceOf());
const HEADERS = { OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20abc' };

async function send(env: Record<string, string>) {
  const client = await openOtlp(readOtlpSettings({ ...HEADERS, ...env })!, env);
  onTestFinished(() => client.close());
  return client.send([record], new AbortController().signal);
}

describe('over HTTP', () => {
  test.for([
    [200, '', { kind: 'accepted' }],
    [200, '{"partialSuccess": {"errorMessage": "mind"}}', { kind: 'accepted', warning: 'mind' }],
    [200, '{"partialSuccess": {"rejectedLogRecords": "1"}}', { kind: 'rejected', count: 1 }],
    [200, '<html>Sign in</html>', { kind: 'refused' }],
    [429, '', { kind: 'retry', afterMs: 7000 }],
    [502, '', { kind: 'retry' }],
    [413, '', { kind: 'too_large' }],
    [400, '', { kind: 'rejected' }],
    [401, '', { kind: 'refused' }],
    [500, '', { kind: 'refused' }],
  ] as const)('%i %s', async ([code, answer, receipt]) => {
    const seen: unknown[] = [];
    const server = createServer((request, response) => {
      void buffer(request).then((body) => {
        seen.push(request.url, request.headers.authorization, gunzipSync(body).toString());
        seen.push(request.headers['user-agent']);
        response
          .writeHead(code, {
            'retry-after': '7',
            'content-type': answer.startsWith('<') ? 'text/html' : 'application/json',
          })
          .end(answer);
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());

    const got = await send({
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(server.address() as AddressInfo).port}/base/`,
      OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: 'HTTP/JSON',
      OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    });
    expect(got).toMatchObject(receipt);
    expect(seen).toEqual([
      '/base/v1/logs',
      'Bearer abc',
      expect.stringContaining('a line'),
      expect.stringMatching(/^Penstock\/\d/),
    ]);
  });
});

describe('over gRPC', () => {
  const encode = (type: string, value: object) =>
    Buffer.from(rpcTypes.lookupType(type).encode(value).finish());
  const info = encode('RetryInfo', { delay: { seconds: 2, nanos: 5e8 } });
  const details = [{ type: 'type.googleapis.com/google.rpc.RetryInfo', value: info }];
  const metadata = new Metadata();
  metadata.set('grpc-status-details-bin', encode('Status', { details }));

  async function serve(error: unknown, security = ServerCredentials.createInsecure()) {
    const server = new Server();
    const seen: unknown[] = [];
    const same = (bytes: Buffer) => bytes;
    const path = '/opentelemetry.proto.collector.logs.v1.LogsService/Export';
    const handle = (call: any, answer: any) => {
      seen.push(...call.metadata.get('authorization'), call.request.toString());
      answer(error, Buffer.alloc(0));
    };
    server.register(path, handle, same, same, 'unary');
    const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', security);
    onTestFinished(() => server.forceShutdown());
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: `127.0.0.1:${port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
    };
    return { env, seen };
  }

  test.for([
    [null, { kind: 'accepted' }],
    [{ code: status.UNAVAILABLE }, { kind: 'retry' }],
    [
      { code: status.RESOURCE_EXHAUSTED, metadata },
      { kind: 'retry', afterMs: 2500 },
    ],
    [{ code: status.RESOURCE_EXHAUSTED }, { kind: 'too_large' }],
    [{ code: status.INVALID_ARGUMENT }, { kind: 'rejected' }],
    [{ code: status.UNAUTHENTICATED }, { kind: 'refused' }],
  ])('case %$', async ([error, receipt]) => {
    const { env, seen } = await serve(error);

    expect(await send({ ...env, OTEL_EXPORTER_OTLP_INSECURE: 'true' })).toMatchObject(receipt!);
    expect(seen).toEqual(['Bearer abc', expect.stringContaining('a line')]);
  });

  test('details that cannot be read fail the request, and not the process', async () => {
    const garbled = new Metadata();
    garbled.set('grpc-status-details-bin', Buffer.from([26, 99]));
    const { env } = await serve({ code: status.UNAVAILABLE, metadata: garbled });

    await expect(send({ ...env, OTEL_EXPORTER_OTLP_INSECURE: 'true' })).rejects.toThrow('range');
  });

  test("the operator's certificate authority is trusted", async () => {
    const folder = mkdtempSync(`${tmpdir()}/otlp-`);
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const selfSigned = `req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert
      -addext subjectAltName=IP:127.0.0.1`;
    execFileSync('openssl', selfSigned.split(/\s+/), { cwd: folder, stdio: 'ignore' });
    const [key, cert] = [readFileSync(`${folder}/key`), readFileSync(`${folder}/cert`)];
    const security = ServerCredentials.createSsl(null, [{ private_key: key, cert_chain: cert }]);
    const { env } = await serve(null, security);

    expect(await send(env)).toMatchObject({ kind: 'retry' });
    expect(await send({ ...env, SSL_CERT_FILE: `${folder}/cert` })).toEqual({ kind: 'accepted' });
  });
});

test("the logs' own header replaces the general one, in any letter case", () => {
  const { headers } = readOtlpSettings({
    ...HEADERS,
    OTEL_EXPORTER_OTLP_ENDPOINT: 'http://a',
    OTEL_EXPORTER_OTLP_LOGS_HEADERS: 'Authorization=Basic%20YQ==,User-Agent=ours',
  })!;
  expect(headers).toEqual({ authorization: 'Basic YQ==', 'user-agent': 'ours' });
});

test('a bad setting is named', () => {
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://a', OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: 'udp' };
  expect(() => readOtlpSettings(env)).toThrow('OTEL_EXPORTER_OTLP_LOGS_PROTOCOL');
});
