import type { Plugin } from '../plugins/plugin.ts';

export interface Subject {
  plugin: Plugin;
  /** The caller's own pending version, which is then the one that runs. */
  trial?: Pick<Plugin, 'id' | 'type'>;
}

export interface Attempt {
  model: string;
  message: string;
  button?: string;
  /** As JSON. */
  valves?: string;
}

export function requestFor(
  { plugin, trial }: Subject,
  { model, message: content, button, valves }: Attempt,
): [body: Record<string, unknown>, path?: string] {
  const { kind, id, type } = plugin;
  const common = { model, valves: valves?.trim() ? (JSON.parse(valves) as unknown) : undefined };
  const trialPath =
    trial && `/api/v1/${kind}/id/${encodeURIComponent(id)}/versions/${trial.id}/try`;
  if (button) {
    const body = {
      ...common,
      id: 'answer',
      messages: [{ id: 'answer', role: 'assistant', content }],
    };
    return [body, `${trialPath ?? '/api/chat/actions'}/${encodeURIComponent(button)}`];
  }
  const chosen = !trial && type !== 'pipe' && { [`${type}_ids`]: [id] };
  return [{ ...common, ...chosen, messages: [{ role: 'user', content }] }, trialPath];
}
