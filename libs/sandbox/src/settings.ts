import type { Settings } from '@penstock/settings';

export const NETWORK = [
  'HTTPS_PROXY',
  'HTTP_PROXY',
  'NO_PROXY',
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
] as const;

export type SandboxSettings = Pick<
  Settings,
  'PENSTOCK_SANDBOX' | 'PENSTOCK_LANDLOCK_ABI' | 'PENSTOCK_DATA_DIR' | (typeof NETWORK)[number]
>;
