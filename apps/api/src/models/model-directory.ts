import { Injectable } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { Fault, type FaultCode } from '@penstock/protocol';

import { may } from '../access/index.ts';
import type { Caller } from '../identity/caller.ts';
import { type InstalledPlugin, PluginCatalogue } from '../plugins/index.ts';
import { type ModelSource, ModelSources, type Offer, type Route } from './model-sources.ts';
import type { Preset } from './preset.ts';
import { Presets } from './presets.ts';
import { resolved, type ResolvedModel } from './resolved-model.ts';

/** When a list fails for one of these, nobody can say whether the model exists. */
const OUTAGES = new Set<FaultCode>(['no_worker', 'worker_lost', 'audit_unavailable', 'internal']);

/** Which models there are, and who may use them. Of two with one id, the earlier source's counts. */
@Injectable()
export class ModelDirectory {
  constructor(
    private readonly presets: Presets,
    private readonly catalogue: PluginCatalogue,
    private readonly sources: ModelSources,
  ) {}

  /** A source that fails is left out. */
  async list(caller: Caller, actor: Actor): Promise<ResolvedModel[]> {
    const [{ functions, sources }, presets] = await Promise.all([
      this.survey(actor),
      this.presets.all(),
    ]);
    const listings = await Promise.all(sources.map((source) => source.list({ allowStale: false })));
    const offers = new Map<string, Offer>();
    for (const offer of listings.flatMap((listing) => (listing.fault ? [] : listing.offers))) {
      if (!offers.has(offer.id)) offers.set(offer.id, offer);
    }

    const presetsById = new Map(presets.map((preset) => [preset.id, preset]));
    return [...new Set([...offers.keys(), ...presetsById.keys()])].flatMap((id) => {
      const preset = presetsById.get(id);
      const offer = offers.get(preset?.baseModelId ?? id);
      if (!offer) return [];
      const layers = layersOf(presetsById.get(offer.id), preset);
      const pipe = offer.target.type === 'pipe' ? offer.target.plugin : undefined;
      return mayUse(caller, layers, pipe) ? [resolved(offer, layers, functions)] : [];
    });
  }

  /** A model that the caller may not use is `model_not_found`, like one that does not exist. */
  async resolve(caller: Caller, actor: Actor, id: string): Promise<ResolvedModel> {
    const [{ functions, sources }, preset] = await Promise.all([
      this.survey(actor),
      this.presets.find(id),
    ]);
    const base = preset?.baseModelId;
    const layers = layersOf(base ? await this.presets.find(base) : undefined, preset);
    const candidates = sources.filter(
      (source) => source.mayOffer(base ?? id) && mayUse(caller, layers, source.plugin),
    );

    const { offer, fault } = await search(candidates, base ?? id);
    if (offer) return resolved(offer, layers, functions);
    if (fault && (preset || OUTAGES.has(fault.code))) throw fault;
    const hint =
      fault && caller.role === 'admin' ? ` A list of models failed: ${fault.message}` : '';
    throw new Fault('model_not_found', `The model "${id}" was not found.${hint}`);
  }

  /** A connection's own model, for the platform's use. No preset or pipe stands in for it. */
  async providerModel(id: string): Promise<Route> {
    const sources = await this.sources.providers();
    const { offer, fault } = await search(
      sources.filter((source) => source.mayOffer(id)),
      id,
    );
    if (offer?.target.type === 'provider') return offer.target;
    throw fault ?? new Fault('model_not_found', `No connection lists the model "${id}".`);
  }

  /** One of the models of a pipe that its author is trying. No preset lies over it. */
  async resolveOnTrial(pipe: InstalledPlugin, actor: Actor, id: string): Promise<ResolvedModel> {
    const { offer, fault } = await search([this.sources.pipe(pipe, actor)], id);
    if (offer) return resolved(offer, [], await this.catalogue.activeFunctions());
    throw fault ?? new Fault('model_not_found', `This version offers no model "${id}".`);
  }

  private async survey(
    actor: Actor,
  ): Promise<{ functions: InstalledPlugin[]; sources: ModelSource[] }> {
    const [functions, providers] = await Promise.all([
      this.catalogue.activeFunctions(),
      this.sources.providers(),
    ]);
    const pipes = functions.filter(({ description }) => description.type === 'pipe');
    const sources = [...pipes.map((pipe) => this.sources.pipe(pipe, actor)), ...providers];
    return { functions, sources };
  }
}

function layersOf(base: Preset | undefined, own: Preset | undefined): Preset[] {
  return [...new Set([base, own])].filter((layer) => layer !== undefined);
}

/** The topmost preset's grants decide; without one, the pipe's; and else only administrators may. */
function mayUse(caller: Caller, layers: Preset[], pipe: InstalledPlugin | undefined): boolean {
  if (layers.some((layer) => !layer.isActive)) return false;
  const shared = layers.at(-1) ?? pipe;
  return shared ? may(caller, 'read', shared) : caller.role === 'admin';
}

/** A turn does not wait for a list to be refreshed, unless its model is in none of the old ones. */
async function search(
  sources: ModelSource[],
  id: string,
): Promise<{ offer?: Offer; fault?: Fault }> {
  let fault: Fault | undefined;
  for (const allowStale of [true, false]) {
    fault = undefined;
    for (const pending of sources.map((source) => source.list({ allowStale }))) {
      const listing = await pending;
      const offer = listing.offers.find((one) => one.id === id);
      if (offer) return { offer };
      fault ??= listing.fault;
    }
  }
  return { fault };
}
