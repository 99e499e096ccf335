import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useState } from 'react';

import { api } from '../../api/client.ts';
import { useSession } from '../../session/session.ts';
import { type Fields, record, text, texts } from '../fields.ts';
import { type Model, modelsQuery } from '../queries.ts';
import { t } from '../texts.ts';

/** A tool or a filter that the user may turn on or off. */
export interface Option {
  kind: 'tool' | 'filter';
  id: string;
  name: string;
  description: string;
  icon?: string | null;
  isOn: boolean;
  hasValves?: boolean;
  /** Where the user must sign in before they can use it. */
  signIn?: string;
}

/** The model and the switches that the next question is asked with. */
export interface Setup {
  models: UseQueryResult<{ data: Model[] }, unknown>;
  model?: Model;
  options: Option[];
  /** Why the tools could not be listed. */
  error: unknown;
  /** Until the lists are there that `request` is made from. */
  isLoading: boolean;
  chooseModel: (id: string) => void;
  turn: (option: Option, isOn: boolean) => void;
  /** As a chat's document keeps it. */
  kept: { models: string[]; switches: Fields };
  request: Fields;
}

/** Only what the user has switched is kept, so the rest follows the model's own defaults. */
export function useSetup(document: Fields = {}): Setup {
  const key = `penstock.model.${useSession().id}`;
  const [named] = texts(document.models);
  const [chosen, setModelId] = useState<string>();
  const modelId = chosen ?? named ?? localStorage.getItem(key);
  const [switches, setSwitches] = useState(record(document.switches));
  const models = useQuery(modelsQuery);
  const plugins = api.useQuery('get', '/api/v1/tools');
  const builtIns = api.useQuery('get', '/api/v1/builtins');

  const offered = models.data?.data ?? [];
  // A chat whose model has gone is not handed to another one unasked.
  const fallback = named ? undefined : (offered.find(({ pipe }) => !pipe) ?? offered[0]);
  const model = offered.find(({ id }) => id === modelId) ?? fallback;
  const stateOf = (
    kind: Option['kind'],
    id: string,
    usual = false,
  ): Pick<Option, 'kind' | 'id' | 'isOn'> => ({
    kind,
    id,
    isOn: Boolean(switches[`${kind}:${id}`] ?? usual),
  });
  const toolState = (id: string): ReturnType<typeof stateOf> =>
    stateOf('tool', id, model?.info?.meta.toolIds?.includes(id));
  const features = (builtIns.data ?? []).filter((one) => one.is_active && allows(model, one.name));
  const options: Option[] = [
    ...(plugins.data ?? [])
      .filter((tool) => tool.is_active)
      .map((tool) => ({
        ...toolState(tool.id),
        name: tool.name,
        description: text(tool.meta.description),
        hasValves: tool.has_user_valves,
        signIn: tool.authenticated === false ? signInAddress(tool.id) : undefined,
      })),
    ...features.map(({ id, name }) => ({
      ...toolState(id),
      name: t(name),
      description: t(`${name}_hint`),
    })),
    ...(model?.filters ?? []).map((filter) => ({
      ...stateOf('filter', filter.id, filter.default_on),
      name: filter.name,
      description: text(filter.description),
      icon: filter.icon,
      hasValves: filter.has_user_valves,
    })),
  ];
  const idsOf = (kind: Option['kind']): string[] =>
    options.filter((one) => one.kind === kind && one.isOn).map(({ id }) => id);

  return {
    models,
    model,
    options,
    error: plugins.error ?? builtIns.error,
    isLoading: [models, plugins, builtIns].some(({ isPending }) => isPending),
    chooseModel: (id) => {
      localStorage.setItem(key, id);
      setModelId(id);
    },
    turn: ({ kind, id }, isOn) => setSwitches({ ...switches, [`${kind}:${id}`]: isOn }),
    kept: { models: model ? [model.id] : [], switches },
    request: {
      model: model?.id,
      tool_ids: plugins.data && builtIns.data && idsOf('tool'),
      filter_ids: idsOf('filter'),
      // Plugins look for them here.
      features: Object.fromEntries(
        features.filter(({ id }) => toolState(id).isOn).map(({ name }) => [name, true]),
      ),
    },
  };
}

/** A preset can rule out a built-in tool. */
function allows(model: Model | undefined, feature: string): boolean {
  const { builtinTools, capabilities } = model?.info?.meta ?? {};
  return record(builtinTools)[feature] !== false && record(capabilities)[feature] !== false;
}

function signInAddress(toolId: string): string {
  const client = encodeURIComponent(toolId.replace(/^server:/, ''));
  return `/oauth/clients/${client}/authorize?next=${encodeURIComponent(location.pathname)}`;
}
