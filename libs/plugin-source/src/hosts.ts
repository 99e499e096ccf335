const DEFAULT_PORTS = new Map(
  Object.entries({
    http: 80,
    ws: 80,
    https: 443,
    wss: 443,
    postgres: 5432,
    postgresql: 5432,
    mysql: 3306,
    mariadb: 3306,
    mssql: 1433,
    mongodb: 27_017,
    redis: 6379,
    rediss: 6379,
    amqp: 5672,
    amqps: 5671,
    ldap: 389,
    ldaps: 636,
  }),
);

/** The scheme, the host and the port. A host that goes on into a `{placeholder}` is not one. */
const ADDRESS =
  /\b([a-z]{2,12})(?:\+\w{1,20})?:\/\/(?:[^\s/"'`]{1,300}@)?([\w.-]{1,253}|\[[\da-f:]{2,45}\])(?::(\d{1,5}))?(?![\w.:{$%@-])/gi;
const KEYWORD_DSN = /^(?=.{0,500}\bdbname=)(?=.{0,500}\bhost=([\w.-]+))(?:.{0,500}?\bport=(\d+))?/;
/** Documentation points at pages for people, which the plugin does not fetch. */
const DOCUMENTATION =
  /^[ \t]*#.*$|^[\w -]{0,30}(?:author|funding|git|icon|license)\w{0,10}: .*$/gim;

/** Lines keep their numbers. */
export function withoutDocumentation(source: string): string {
  return source.replace(DOCUMENTATION, '');
}

/** The `host:port` of each address in a text. */
export function grantsIn(text: string): string[] {
  const urls = [...text.matchAll(ADDRESS)].flatMap(([, scheme, host, given]) => {
    const port = given ?? DEFAULT_PORTS.get(scheme!.toLowerCase());
    return port ? [`${host!.toLowerCase().replace(/\.$/, '')}:${port}`] : [];
  });
  const [, host, port = 5432] = KEYWORD_DSN.exec(text) ?? [];
  return host ? [...urls, `${host.toLowerCase()}:${port}`] : urls;
}
