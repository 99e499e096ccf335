import { Blocks, SlidersHorizontal } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';

import { api } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Switch } from '../../ui/fields.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Popover } from '../../ui/picker.tsx';
import { PluginIcon } from '../plugin-icon.tsx';
import type { Model } from '../queries.ts';
import { t } from '../texts.ts';
import type { Option, Setup } from './setup.ts';

const UserValves = lazy(() => import('./user-valves.tsx'));

export function Switches({ setup }: { setup: Setup }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [tuned, setTuned] = useState<{ isTool: boolean; id: string; name: string }>();
  const { options, model, error } = setup;
  const count = options.filter(({ isOn }) => isOn).length;
  const tuner = (isTool: boolean, id: string, name: string): ReactNode => (
    <IconButton
      icon={SlidersHorizontal}
      label={t('valvesOf', { name })}
      onClick={() => {
        setOpen(false);
        setTuned({ isTool, id, name });
      }}
    />
  );
  const rows = (kind: Option['kind']): ReactNode[] =>
    options
      .filter((option) => option.kind === kind)
      .map((option) => (
        <Row key={option.id} {...option}>
          {option.hasValves && tuner(kind === 'tool', option.id, option.name)}
          {option.signIn ? (
            <a href={option.signIn} className="text-accent font-medium whitespace-nowrap">
              {t('signIn')}
            </a>
          ) : (
            <Switch
              aria-label={option.name}
              checked={option.isOn}
              onCheckedChange={(isOn) => setup.turn(option, isOn)}
            />
          )}
        </Row>
      ));
  const others = useOtherValves(model, options, isOpen).map(({ id, name }) => (
    <Row key={id} name={name}>
      {tuner(false, id, name)}
    </Row>
  ));
  const trigger = (
    <Button look="quiet" icon={Blocks} className="px-2">
      <span className="max-sm:sr-only">{t('tools')}</span>
      {count > 0 && <Badge tone="accent">{count}</Badge>}
    </Button>
  );
  return (
    <>
      <Popover label={t('tools')} trigger={trigger} open={isOpen} onOpenChange={setOpen}>
        {error instanceof Error && <Notice tone="danger">{error.message}</Notice>}
        {options.length + others.length === 0 && (
          <p className="text-muted p-4 text-center">{t('noTools')}</p>
        )}
        <Group title={t('tools')}>{rows('tool')}</Group>
        <Group title={t('filters')}>{rows('filter')}</Group>
        <Group title={t('otherValves')}>{others}</Group>
      </Popover>
      <Suspense>{tuned && <UserValves {...tuned} onClose={() => setTuned(undefined)} />}</Suspense>
    </>
  );
}

/** The functions that have valves for their users and no switch: pipes, actions and fixed filters. */
function useOtherValves(
  model: Model | undefined,
  options: Option[],
  enabled: boolean,
): { id: string; name: string }[] {
  const { data = [] } = api.useQuery('get', '/api/v1/functions', {}, { enabled });
  const pipe = model?.pipe && (model.info?.base_model_id ?? model.id);
  const own = [pipe, ...(model?.actions ?? []).map(({ id }) => id)].map((id) => id?.split('.')[0]);
  return data.filter(
    ({ id, type, is_active, has_user_valves }) =>
      is_active &&
      has_user_valves &&
      (type === 'filter'
        ? !options.some((one) => one.kind === 'filter' && one.id === id)
        : own.includes(id)),
  );
}

function Group({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <section>
      <h2 className="text-muted px-2 pt-2 pb-1 text-xs">{title}</h2>
      <ul>{children}</ul>
    </section>
  );
}

function Row(props: Partial<Option> & { children: ReactNode }): ReactNode {
  const { name, description, icon, children } = props;
  return (
    <li className="flex min-h-10 items-center gap-2 px-2 py-1">
      {icon && <PluginIcon src={icon} />}
      <span className="grid grow">
        <span className="truncate font-medium">{name}</span>
        {description && description !== name && (
          <span title={description} className="text-muted truncate text-xs">
            {description}
          </span>
        )}
      </span>
      {children}
    </li>
  );
}
