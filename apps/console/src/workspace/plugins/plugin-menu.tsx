import { useMutation } from '@tanstack/react-query';
import { Download, Globe, OctagonX, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input, Textarea } from '../../ui/fields.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { descriptionOf } from '../list-parts.tsx';
import { type Plugin, useIsAdmin } from './plugin.ts';
import { t } from './texts.ts';

export function PluginMenu({ plugin }: { plugin: Plugin }): ReactNode {
  const { root, params, name, kind, type } = plugin;
  const [isAdmin, navigate] = [useIsAdmin(), useNavigate()];
  const [dialog, setDialog] = useState<'details' | 'kill' | 'delete'>();
  const onClose = (): void => setDialog(undefined);
  const spread = useMutation({ mutationFn: () => http.POST(`${root}/toggle/global`, { params }) });
  return (
    <>
      <Menu>
        {plugin.write_access && plugin.code_access && (
          <MenuItem icon={Pencil} onSelect={() => setDialog('details')}>
            {t('details')}
          </MenuItem>
        )}
        {isAdmin && (type === 'filter' || type === 'action') && (
          <MenuItem icon={Globe} onSelect={() => spread.mutate()}>
            {t(plugin.is_global ? 'globalOff' : 'globalOn')}
          </MenuItem>
        )}
        <MenuItem icon={Download} onSelect={() => download(plugin)}>
          {t('export')}
        </MenuItem>
        {plugin.write_access && <MenuSeparator />}
        {isAdmin && !plugin.is_killed && (
          <MenuItem danger icon={OctagonX} onSelect={() => setDialog('kill')}>
            {t('kill')}
          </MenuItem>
        )}
        {plugin.write_access && (
          <MenuItem danger icon={Trash2} onSelect={() => setDialog('delete')}>
            {words('delete')}
          </MenuItem>
        )}
      </Menu>
      {dialog === 'details' && (
        <FormDialog<'name' | 'description'>
          title={t('details')}
          onClose={onClose}
          onSubmit={({ description, ...named }) => {
            const { manifest: _, ...meta } = plugin.meta;
            return http.POST(`${root}/update`, {
              params,
              body: { ...named, meta: { ...meta, description } },
            });
          }}
        >
          <Field label={words('name')}>
            <Input name="name" required defaultValue={name} />
          </Field>
          <Field label={words('description')}>
            <Textarea name="description" defaultValue={descriptionOf(plugin)} />
          </Field>
        </FormDialog>
      )}
      {dialog === 'kill' && (
        <FormDialog<'reason'>
          title={t('killOne', { name })}
          description={t('killHint')}
          look="danger"
          submit={t('kill')}
          onClose={onClose}
          onSubmit={({ reason }) =>
            http.POST(`${root}/kill`, { params, body: { reason: reason.trim() || undefined } })
          }
        >
          <Field label={t('reason')}>
            <Input name="reason" />
          </Field>
        </FormDialog>
      )}
      {dialog === 'delete' && (
        <FormDialog
          title={t('deleteOne', { name })}
          description={t('deleteHint')}
          look="danger"
          submit={words('delete')}
          onClose={onClose}
          onSubmit={async () => {
            await http.DELETE(`${root}/delete`, { params });
            await navigate(`/workspace/${kind}`, { state: { discardsDraft: true } });
          }}
        />
      )}
    </>
  );
}

function download({ id, name, meta, content }: Plugin): void {
  const text = JSON.stringify([{ id, name, meta, content }], null, 2);
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: `${id}.json` }).click();
  URL.revokeObjectURL(href);
}
