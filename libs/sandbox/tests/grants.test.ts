import fc from 'fast-check';
import ipaddr from 'ipaddr.js';
import { expect, test } from 'vitest';

import { parseSocketAddress } from '../src/egress/addresses.ts';
import {
  covers,
  type Destination,
  egressGrant,
  mayLookUp,
  narrowestGrant,
  parseGrant,
} from '../src/egress/grants.ts';
import { proxyFor } from '../src/egress/proxy.ts';

// Nothing here opens a connection.

function to(name: string | undefined, address: string | undefined, port = 443) {
  return { name, address: address && ipaddr.process(address), port } as Destination;
}

const PUBLIC = ['93.184.216.34', '2606:2800:220:1::1', '64:ff9b::5db8:d822'];
const PRIVATE = [
  '10.1.2.3',
  '172.16.0.1',
  '192.168.1.1',
  '100.64.0.1',
  '224.0.0.1',
  'fd12::1',
  '::ffff:10.0.0.1',
  '64:ff9b::a00:1',
  '2002:a00:1::',
  'fec0::1',
];
const LOCAL = [
  '127.0.0.1',
  '127.9.9.9',
  '0.0.0.0',
  '::1',
  '::',
  '::ffff:127.0.0.1',
  '169.254.169.254',
  'fe80::1',
  'fd00:ec2::254',
  '100.100.100.200',
  '168.63.129.16',
  '64:ff9b::a9fe:a9fe',
];

test.each([
  [['public'], PUBLIC],
  [['*.example.com:443'], PUBLIC],
  [['API.example.com:443'], [...PUBLIC, ...PRIVATE]],
  [
    ['0.0.0.0/0', '::/0'],
    [...PUBLIC, ...PRIVATE],
  ],
  [['10.0.0.0/8'], ['10.1.2.3', '::ffff:10.0.0.1']],
  [['100.64.0.0/10'], ['100.64.0.1']],
  [['127.0.0.0/8'], ['127.0.0.1', '127.9.9.9', '::ffff:127.0.0.1']],
  [
    ['169.254.169.254:443', '[::1]:443'],
    ['::1', '169.254.169.254'],
  ],
  [['api.example.com:80', '*.example.com:80', '127.0.0.1:80', 'localhost:80'], []],
  [['example.com:443', '*.api.example.com:443', '*.ample.com:443'], []],
])('%j covers these addresses of api.example.com', (grants, expected) => {
  const covered = [...PUBLIC, ...PRIVATE, ...LOCAL].filter((address) =>
    grants.some((grant) => covers(parseGrant(grant), to('api.example.com', address))),
  );
  expect(covered).toEqual(expected);
});

test.each([
  ['localhost:443', to(undefined, '::1'), true],
  ['localhost:443', to('localhost', '169.254.169.254'), false],
  ['api.example.com:443', to(undefined, '93.184.216.34'), false],
  ['*.example.com:443', to('api.example.com', undefined), true],
  ['public', to('intranet', undefined), false],
  ['0.0.0.0/0', to('api.example.com', undefined), false],
])('case %# of %s', (grant, destination, expected) => {
  expect(covers(parseGrant(grant), destination)).toBe(expected);
});

test('a name is looked up only under a grant that could cover it', () => {
  const grants = ['a.test:1', '*.test:1', 'b.test:1', '10.0.0.1:1', '10.0.0.0/8', 'public'];
  const opening = grants.filter((grant) => mayLookUp([parseGrant(grant)], 'a.test'));
  expect(opening).toEqual(['a.test:1', '*.test:1', '10.0.0.0/8', 'public']);
});

test.each([
  '',
  'example.com',
  'example.com:0',
  'example.com:65536',
  '*:443',
  '*.10.0.0.1:443',
  'a.*.com:443',
  'https://example.com:443',
  '0x7f.1:80',
  '2130706433:80',
  '10.0.0.0/33',
  '[:::]:80',
  'a b:80',
  'a:80\n',
])('%j is not a grant', (text) => {
  expect(egressGrant.safeParse(text).error?.message).toContain('Expected host:port');
});

test('the grant that a refusal proposes is valid, and covers what was refused', () => {
  const address = fc.oneof(fc.ipV4(), fc.ipV6(), fc.constantFrom(...PRIVATE, ...LOCAL));
  const name = fc.option(fc.oneof(fc.domain(), fc.constant('localhost')), { nil: undefined });
  const destinations = fc.tuple(name, address, fc.integer({ min: 1, max: 65_535 }));
  const property = fc.property(destinations, (parts) =>
    covers(parseGrant(egressGrant.parse(narrowestGrant(to(...parts)))), to(...parts)),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('no input makes a parser throw', () => {
  const pieces = fc.constantFrom('*.', '[', ']', ':', '::', '.', '/', '1', '08', 'ffff', 'a', '80');
  const texts = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(''));
  const bytes = fc.tuple(fc.constantFrom(1, 2, 10), fc.uint8Array({ maxLength: 26, size: 'max' }));
  const property = fc.property(texts, bytes, (text, [family, rest]) => {
    egressGrant.safeParse(text);
    proxyFor({ NO_PROXY: text }, to('a.test', '10.0.0.1'));
    parseSocketAddress(Buffer.from([family, 0, ...rest]));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  [undefined, to('a.example.com', '10.0.0.1'), 'secure'],
  [undefined, to('a.example.com', '10.0.0.1', 80), 'plain'],
  [undefined, to('localhost', '127.0.0.1'), undefined],
  ['*', to('a.example.com', '10.0.0.1'), undefined],
  ['x.test, .Example.com', to('a.example.com', '10.0.0.1'), undefined],
  ['example.com:443', to('example.com', '10.0.0.1'), undefined],
  ['example.com:8443,ample.com', to('example.com', '10.0.0.1'), 'secure'],
  ['10.0.0.0/8', to('a.example.com', '10.0.0.1'), undefined],
  ['fd12::1', to(undefined, 'fd12::1'), undefined],
  ['[fd12::1]:443', to(undefined, 'fd12::1'), undefined],
])('case %# of NO_PROXY=%s', (NO_PROXY, destination, expected) => {
  expect(proxyFor({ HTTPS_PROXY: 'secure', HTTP_PROXY: 'plain', NO_PROXY }, destination)).toBe(
    expected,
  );
});
