import path from 'node:path';

import {
  callTools,
  ON_LOOPBACK,
  type Penstock,
  say,
  startHttpStandIn,
} from '@penstock/testing/standalone';
import { execa } from 'execa';

import { fetched } from '../fetched.ts';
import { openPenstock } from '../harness.ts';

const SERVERS = '/api/v1/configs/tool_servers';
/** Grants in which no user takes part. Penstock has none. */
const NOT_APPLICABLE = /client-credentials|cross-app-access/;
const MAX_SIGN_INS = 2;

interface Scenario {
  name: string;
  url: string;
  context: { client_id?: string; client_secret?: string };
}

/** Runs the MCP conformance suite's client scenarios against a whole Penstock, through its API. */
export async function checkMcpClient(chosen: string[]): Promise<void> {
  // The suite needs a newer Node than Penstock does.
  const runtime = `node-linux-${process.arch}`;
  const packages = await fetched('@modelcontextprotocol/conformance@0.1.16', `${runtime}@22`);
  const node = path.join(packages, runtime, 'bin', 'node');
  const suite = ['--import', ON_LOOPBACK, path.join(packages, '.bin', 'conformance')];
  const { stdout: listed } = await execa(node, [...suite, 'list', '--client']);
  const all = [...listed.matchAll(/- (\S+)/g)].map(([, name]) => name!);

  // A scenario's server stops only once its sessions have ended.
  const settings = { PENSTOCK_PLUGIN_IDLE_SECONDS: '1' };
  const penstock = await openPenstock({ topology: 'embedded', settings });
  const driver = await startHttpStandIn(async ({ body }, response) => {
    const [name = '', url = '', context] = body.toString().split('\n');
    const scenario = { name, url, context: JSON.parse(context || '{}') as Scenario['context'] };
    response.end(await play(penstock, scenario).then(() => '', String));
  });
  const relay = `const { MCP_CONFORMANCE_SCENARIO: name, MCP_CONFORMANCE_CONTEXT: context } = process.env;
    const body = [name, process.argv[1], context].join(String.fromCharCode(10));
    fetch("${driver.url}", { method: "POST", body }).then((answer) => answer.text()).then(console.log)`;
  const command = `${process.execPath} -e "$RELAY"`;
  try {
    for (const name of chosen.length > 0
      ? chosen
      : all.filter((one) => !NOT_APPLICABLE.test(one))) {
      const args = [...suite, 'client', '--scenario', name, '--command', command];
      const run = await execa(node, args, {
        all: true,
        timeout: 30_000,
        reject: false,
        env: { RELAY: relay },
      });
      console.log(`${name}: ${run.failed ? run.all : /Passed: .*/.exec(run.all)?.[0]}`);
      if (run.failed) process.exitCode = 1;
      await penstock.admin.post(SERVERS, { TOOL_SERVER_CONNECTIONS: [] });
    }
  } finally {
    await penstock.close();
  }
}

/** Connects the server, signs in whenever Penstock says to, and has the model call each tool. */
async function play(penstock: Penstock, { name, url, context }: Scenario): Promise<void> {
  const info = {
    id: 'suite',
    oauth_client_id: context.client_id,
    oauth_client_secret: context.client_secret,
    // This scenario's metadata names another issuer than its address does.
    oauth_any_issuer: name.endsWith('metadata-backcompat'),
    oauth_client_metadata_url: 'https://conformance-test.local/client-metadata.json',
  };
  const auth_type = name.startsWith('auth/') ? 'oauth_2.1' : 'none';
  await penstock.admin.post(SERVERS, {
    TOOL_SERVER_CONNECTIONS: [{ type: 'mcp', url, auth_type, info }],
  });
  for (
    let signIns = 0;
    /sign in/.test(await takeTurn(penstock)) && signIns < MAX_SIGN_INS;
    signIns++
  ) {
    await signIn(penstock);
  }
}

/** Gives the turn's error, or else what the model read. */
async function takeTurn({ admin, model }: Penstock): Promise<string> {
  model.reset();
  model.script(({ body }) => {
    const tools = (body.tools ?? []) as { function: { name: string } }[];
    const calls = tools.map((tool) => ({ name: tool.function.name, arguments: { a: 2, b: 3 } }));
    return calls.length > 0 ? callTools(...calls) : say('There are no tools.');
  });
  const turn = admin.begin('Go', { tool_ids: ['server:mcp:suite'], include_events: true });
  const answering = setInterval(() => {
    for (const { call_id: call } of turn.events.splice(0)) {
      if (call) void admin.post(`/api/v1/turns/${turn.id}/calls/${call}`, { value: {} });
    }
  }, 50);
  const error: unknown = await turn.ended;
  clearInterval(answering);
  return error instanceof Error ? error.message : turn.text;
}

async function signIn({ admin }: Penstock): Promise<void> {
  const visit = (url: string, headers = {}): Promise<Response> =>
    fetch(url, { headers, redirect: 'manual' });
  const onward = async (from: Response): Promise<string> => {
    if (!from.headers.has('location')) throw new Error(await from.text());
    return from.headers.get('location')!;
  };
  const begun = await visit(`${admin.url}/oauth/clients/mcp:suite/authorize`, {
    authorization: `Bearer ${admin.token}`,
  });
  const granted = await visit(await onward(begun));
  const cookie = begun.headers.get('set-cookie')!.split(';')[0];
  await onward(await visit(await onward(granted), { cookie }));
}
