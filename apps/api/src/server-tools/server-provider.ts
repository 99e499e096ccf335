import { Injectable } from '@nestjs/common';
import { log } from '@penstock/logging';
import { Fault, type ServerBinding, type ServerReport } from '@penstock/protocol';
import type { Listing } from '@penstock/tool-server-registry';

import { tokenOf } from '../identity/credentials.ts';
import { OAuthTokens } from '../identity/sign-on/oauth-tokens.ts';
import { hasOwnSignIn, nameOf, type ToolServer } from '../tool-servers/server-forms.ts';
import { mayUse, ServerRegistry } from '../tool-servers/server-registry.ts';
import type { ToolProvider, ToolSource, Viewer } from '../turns/tools/tool-source.ts';
import { ServerTokens, signInPath } from './oauth/server-tokens.ts';
import { ResultFiles } from './result-files.ts';
import { ServerTools, unavailable } from './server-tools.ts';

/** A listing as one snapshot knows it. Its age changes without raising the epoch. */
interface Known {
  listing?: Listing;
  refreshing?: Promise<Listing>;
}

/** Readies an MCP or OpenAPI server's tools for one user. */
@Injectable()
export class ServerProvider implements ToolProvider {
  constructor(
    private readonly registry: ServerRegistry,
    private readonly signOnTokens: OAuthTokens,
    private readonly serverTokens: ServerTokens,
    private readonly files: ResultFiles,
  ) {}

  async ids(viewer: Viewer): Promise<string[]> {
    return (await this.servers(viewer)).map(({ id }) => id);
  }

  async find(id: string, viewer: Viewer): Promise<ToolSource | undefined> {
    if (!id.startsWith('server:')) return undefined;
    const server = (await this.servers(viewer)).find((one) => one.id === id);
    if (!server || !mayUse(viewer.caller, server)) return undefined;
    try {
      return await this.ready(server, viewer);
    } catch (error) {
      if (error instanceof Fault) return unavailable(server, error);
      throw error;
    }
  }

  private servers({ snapshot }: Viewer): Promise<ToolServer[]> {
    return snapshot.read('tool servers', async () => (await this.registry.read()).value);
  }

  private async ready(server: ToolServer, viewer: Viewer): Promise<ToolSource> {
    const { listings } = this.registry;
    const token = await this.tokenFor(server, viewer);
    const binding = bound(server.binding, viewer.caller.id, token);
    const lister = server.listsPerUser ? binding : server.binding;
    const hear = async (report: ServerReport): Promise<string | undefined> =>
      'challenge' in report && hasOwnSignIn(server)
        ? this.serverTokens.refused(server, viewer, token!, report.challenge)
        : undefined;
    const relist = async (): Promise<Listing> => {
      const reports: ServerReport[] = [];
      const onReport = (report: ServerReport): void => void reports.push(report);
      const listing = await listings.refresh(server.id, lister, { actor: viewer.actor, onReport });
      for (const report of reports) await hear(report);
      return listing;
    };

    const { catalogue, hash, error } = await this.listingOf(server, lister, viewer, relist);
    if (!catalogue) {
      const isTheirs = server.listsPerUser || viewer.caller.role === 'admin';
      const what = `The tool server "${nameOf(server)}" has not listed its tools.`;
      throw new Fault('provider_error', isTheirs ? `${what} ${error}` : what, { status: 502 });
    }
    const parts = { files: this.files, hear, relist };
    return new ServerTools({ server, binding, catalogue, hash: hash!, viewer }, parts);
  }

  /** A turn waits only if there is no list to go on. The job refreshes all but users' own. */
  private async listingOf(
    server: ToolServer,
    lister: ServerBinding,
    { snapshot }: Viewer,
    relist: () => Promise<Listing>,
  ): Promise<Listing> {
    const { listings } = this.registry;
    const known = await snapshot.read(
      `listing ${lister.revision} ${lister.user}`,
      async (): Promise<Known> => ({ listing: await listings.read(lister) }),
    );
    const { listing } = known;
    if (listing && !(server.listsPerUser && listings.isDue(listing))) return listing;

    known.refreshing ??= relist()
      .then((fresh) => (known.listing = fresh))
      .finally(() => (known.refreshing = undefined));
    if (!listing?.catalogue) return known.refreshing;
    known.refreshing.catch((err: unknown) =>
      log.warn({ err }, "Could not refresh a server's tools"),
    );
    return listing;
  }

  private async tokenFor(server: ToolServer, viewer: Viewer): Promise<string | undefined> {
    const needs = `The tool server "${nameOf(server)}" needs you to sign in`;
    if (server.authType === 'system_oauth') {
      const token = await this.signOnTokens.accessToken(tokenOf(viewer.http), viewer.actor);
      if (!token) throw new Fault('forbidden', `${needs} to Penstock with single sign-on.`);
      return token.access_token;
    }
    if (!hasOwnSignIn(server)) return undefined;
    const token = await this.serverTokens.accessToken(server, viewer);
    if (!token) throw new Fault('forbidden', `${needs}, at ${signInPath(server)}.`);
    return token;
  }
}

function bound(server: ServerBinding, user: string, token: string | undefined): ServerBinding {
  if (!token) return { ...server, user };
  const headers = { ...server.headers, authorization: `Bearer ${token}` };
  return { ...server, user, headers, secrets: [...server.secrets, token] };
}
