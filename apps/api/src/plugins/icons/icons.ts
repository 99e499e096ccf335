import { Inject, Injectable } from '@nestjs/common';
import { log } from '@penstock/logging';
import { outboundDispatcher } from '@penstock/outbound';
import type { Manifest } from '@penstock/plugin-source';
import type { Description } from '@penstock/protocol';
import { isPublicAddress } from '@penstock/sandbox/addresses';
import { SETTINGS, type Settings } from '@penstock/settings';

import { decoded, downloaded, encoded, type Picture } from './pictures.ts';

const MAX_ICONS = 32;

/** Keeps a plugin's icons with its version, so that no browser asks another host for them. */
@Injectable()
export class Icons {
  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  /** Each icon becomes a `data:` URL of a picture, or is dropped. */
  async keep(description: Description, manifest: Manifest, source: string): Promise<Description> {
    const main = manifest['icon_url'] ?? description.icon ?? undefined;
    const named = new Set([main, ...(description.actions ?? []).map((one) => one.icon_url)]);
    const kept = new Map<string | undefined, string>();
    await Promise.all(
      [...named].slice(0, MAX_ICONS).map(async (url) => {
        const picture = url && ((await decoded(url)) ?? (await this.fetch(url, source)));
        if (picture) kept.set(url, encoded(picture));
      }),
    );
    const actions = description.actions?.map((one) => ({
      ...one,
      icon_url: kept.get(one.icon_url),
    }));
    return { ...description, icon: kept.get(main) ?? null, actions };
  }

  private async fetch(url: string, source: string): Promise<Picture | undefined> {
    // An address that the code has put together could carry its valves past its egress policy.
    const isPlain = /^https?:\/\//.test(url) && source.includes(url);
    if (!isPlain || this.settings.PENSTOCK_FETCH_ICONS === 'off') return undefined;
    const dispatcher = await outboundDispatcher(this.settings);
    try {
      return await downloaded(url, dispatcher, isPublicAddress);
    } catch (error) {
      log.info({ reason: String(error) }, "Could not fetch a plugin's icon");
      return undefined;
    } finally {
      await dispatcher.destroy();
    }
  }
}
