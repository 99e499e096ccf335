import type { Finding } from './finding.ts';
import type { Call, PythonModule } from './python-module.ts';

// What ruff has no rule for.

/** Ruff passes over a command that is a literal, and over asyncio's subprocesses. */
const STARTS_A_PROCESS =
  /^(subprocess\.(run|call|check_call|check_output|Popen)|asyncio\.(subprocess\.)?create_subprocess_\w+|os\.fork|pty\.spawn|multiprocessing\.(Process|Pool))$/;

/** These wait for ever by default. httpx and aiohttp do not. */
const UNBOUNDED = new Map([
  ['urllib.request.urlopen', 2],
  ['socket.create_connection', 1],
  ['http.client.HTTPConnection', 2],
  ['http.client.HTTPSConnection', Infinity],
  ['smtplib.SMTP', 3],
  ['smtplib.SMTP_SSL', Infinity],
]);

const BLOCKS =
  /^(time\.sleep|(requests|httpx)\.(get|post|put|patch|delete|head|request)|requests\.Session|urllib\.request\.urlopen|subprocess\.(run|call|check_\w+)|(psycopg2?|pymysql)\.connect|redis\.(Redis|from_url)|boto3\.(client|resource)|smtplib\.SMTP(_SSL)?|openai\.(Azure)?OpenAI)$/;

export function processCalls(module: PythonModule): Finding[] {
  return module.calls
    .filter(({ callee }) => STARTS_A_PROCESS.test(callee))
    .map(({ node, callee }) =>
      module.finding(node, 'subprocess', 'subprocess', `\`${callee}\` starts a subprocess`),
    );
}

export function missingTimeouts(module: PythonModule): Finding[] {
  return module.calls
    .filter(({ callee, positional }) => positional.length <= (UNBOUNDED.get(callee) ?? -1))
    .filter(({ keywords }) => !keywords.has('timeout') && !keywords.has('**'))
    .map(({ node, callee }) =>
      module.finding(node, 'timeout', 'missing-timeout', `\`${callee}\` has no timeout`),
    );
}

/** Finds those that an `async def` makes through the plugin's own plain functions too. */
export function blockingCalls(module: PythonModule): Finding[] {
  const inAsync: Call[] = [];
  /** For each function's name, the plain functions that call it. */
  const callers = new Map<string, Set<string>>();
  for (const call of module.calls) {
    const owner = module.enclosing(call.node, 'FunctionDefinition', 'LambdaExpression');
    if (owner?.name !== 'FunctionDefinition') continue;
    const name = localName(call);
    if (owner.getChild('async')) inAsync.push(call);
    else callers.set(name, (callers.get(name) ?? new Set<string>()).add(module.nameOf(owner)));
  }
  const causes = new Map<string, string>();
  for (const { callee } of module.calls) if (BLOCKS.test(callee)) causes.set(callee, callee);
  for (const [name, cause] of causes) {
    for (const caller of callers.get(name) ?? [])
      if (!causes.has(caller)) causes.set(caller, cause);
  }

  return inAsync.flatMap((call) => {
    const cause = causes.get(localName(call));
    if (!cause || call.node.parent?.name === 'AwaitExpression') return [];
    const through = cause === call.callee ? '' : `, through \`${cause}\``;
    const message = `\`${call.callee}\` blocks in an async function${through}`;
    return module.finding(call.node, 'blocking', 'blocking-call', message);
  });
}

function localName({ callee }: Call): string {
  return callee.replace(/^(self|cls)\./, '');
}
