import {
  activityService,
  buildService,
  documentService,
  DEFAULT_POOL,
  filterService,
  ingestionService,
  interpreterService,
  pipeService,
  platformService,
  providerService,
  residentService,
  type Service,
  toolServerService,
  toolService,
} from '@penstock/protocol';

/** Who a process is on the bus. Its inboxes lie under this, so that NATS can keep others out. */
export interface Identity {
  role: Role;
  pool: string;
}

/** The first of each is the one that hosts its plugins, if it has any. */
const SERVED = {
  'filter-worker': [filterService],
  'tool-runner': [
    toolService,
    toolServerService,
    buildService,
    documentService,
    interpreterService,
  ],
  'pipe-worker': [pipeService, providerService],
  'provider-worker': [providerService],
} satisfies Record<string, Service[]>;

export type Role = keyof typeof SERVED | 'api' | 'jobs';

/** Raised by a change that the release before cannot read. Processes of two versions never meet. */
const PROTOCOL = 'penstock.v1';

/** After the pool may come one worker's id. */
export const serviceSubject = (service: Pick<Service, 'name'>, pool: string): string =>
  `${PROTOCOL}.${service.name}.${pool}`;
export const ALL_PRESENCE = `${PROTOCOL}.presence.*`;
export const presenceSubject = ({ role, pool }: Identity): string =>
  ALL_PRESENCE.replace('*', `${role}~${pool}`);

export function identityIn(presence: string): Identity {
  const [role, pool] = presence.slice(ALL_PRESENCE.length - 1).split('~');
  return { role, pool } as Identity;
}

export const inboxSubject = (address: string, topic: string): string =>
  `penstock.inbox.${address}.${topic}`;

const inboxesOf = (owner: string): string => inboxSubject(owner, '>');

/** The subjects that a NATS user of this identity needs, and no others. */
export function permissionsOf({ role, pool }: Identity): {
  publish: string[];
  subscribe: string[];
} {
  if (role === 'api') {
    const residents = [filterService, toolService, pipeService].map(
      (of) => residentService(of).name,
    );
    const own = [activityService, platformService, ingestionService].map(({ name }) => name);
    const served = ['turns', ...own, ...residents].map((name) => serviceSubject({ name }, '*'));
    return { publish: ['penstock.>'], subscribe: [inboxesOf('api'), ALL_PRESENCE, ...served] };
  }
  if (role === 'jobs') {
    const asked = [buildService, ingestionService, toolServerService].map((service) =>
      serviceSubject(service, '*'),
    );
    const publish = [...asked, inboxesOf('tool-runner'), inboxesOf('api')];
    return { publish, subscribe: [inboxesOf('jobs')] };
  }
  const served = SERVED[role].flatMap((service) =>
    [pool, `${pool}.*`].map((place) => serviceSubject(service, place)),
  );
  const reports =
    role === 'provider-worker'
      ? []
      : [
          serviceSubject(activityService, DEFAULT_POOL),
          serviceSubject(platformService, '*'),
          serviceSubject(residentService(SERVED[role][0]!), pool),
        ];
  const builds = role === 'tool-runner' ? [inboxesOf('jobs')] : [];
  return {
    publish: [inboxesOf('api'), presenceSubject({ role, pool }), ...reports, ...builds],
    subscribe: [inboxesOf(`${role}.${pool}`), ...served],
  };
}

export const natsUser = ({ role, pool }: Identity): string => `${role}.${pool}`;

/** NATS drops a connection that is this far behind. Its default holds only two of the largest requests. */
const MAX_PENDING = 'max_pending: 256MB';

/** What a NATS server's configuration needs. `passwordOf` gives a value in its syntax. */
export function natsConfiguration(
  services: Identity[],
  passwordOf: (user: string) => string,
): string {
  const users = new Map(services.map((service) => [natsUser(service), permissionsOf(service)]));
  const entries = [...users].flatMap(([user, { publish, subscribe }]) => [
    `    { user: "${user}", password: ${passwordOf(user)}, permissions: {`,
    `      publish: ${JSON.stringify(publish)}`,
    `      subscribe: ${JSON.stringify(subscribe)}`,
    '    } }',
  ]);
  return [MAX_PENDING, 'authorization {', '  users: [', ...entries, '  ]', '}'].join('\n');
}
