import { useMutation } from '@tanstack/react-query';
import { Download, Globe, OctagonX, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';

import { http } from '../../api/client.ts';
import { download } from '../../api/download.ts';
import { words } from '../../i18n/words.ts';
import { ActionMenu, deletion } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input, Textarea } from '../../ui/fields.tsx';
import { descriptionOf } from '../list-parts.tsx';
import { type Plugin, useIsAdmin } from './plugin.ts';
import { t } from './texts.ts';

interface DialogProps {
  plugin: Plugin;
  onClose: () => void;
}

export function PluginMenu({ plugin }: { plugin: Plugin }): ReactNode {
  const { root, params, name, kind, type } = plugin;
  const [isAdmin, navigate] = [useIsAdmin(), useNavigate()];
  const spread = useMutation({ mutationFn: () => http.POST(`${root}/toggle/global`, { params }) });
  const remove = async (): Promise<void> => {
    await http.DELETE(`${root}/delete`, { params });
    await navigate(`/workspace/${kind}`, { state: { discardsDraft: true } });
  };
  return (
    <ActionMenu
      actions={[
        plugin.write_access &&
          plugin.code_access && {
            label: t('details'),
            icon: Pencil,
            dialog: (onClose) => <DetailsDialog {...{ plugin, onClose }} />,
          },
        isAdmin &&
          (type === 'filter' || type === 'action') && {
            label: t(plugin.is_global ? 'globalOff' : 'globalOn'),
            icon: Globe,
            run: () => spread.mutate(),
          },
        { label: t('export'), icon: Download, run: () => exportOne(plugin) },
        isAdmin &&
          !plugin.is_killed && {
            label: t('kill'),
            icon: OctagonX,
            danger: true,
            dialog: (onClose) => <KillDialog {...{ plugin, onClose }} />,
          },
        plugin.write_access && deletion(name, t('deleteHint'), remove),
      ]}
    />
  );
}

function DetailsDialog({ plugin, onClose }: DialogProps): ReactNode {
  const { root, params } = plugin;
  const { manifest: _, ...meta } = plugin.meta;
  return (
    <FormDialog<'name' | 'description'>
      title={t('details')}
      onClose={onClose}
      onSubmit={({ name, description }) =>
        http.POST(`${root}/update`, { params, body: { name, meta: { ...meta, description } } })
      }
    >
      <Field label={words('name')}>
        <Input name="name" required defaultValue={plugin.name} />
      </Field>
      <Field label={words('description')}>
        <Textarea name="description" defaultValue={descriptionOf(plugin)} />
      </Field>
    </FormDialog>
  );
}

function KillDialog({ plugin: { root, params, name }, onClose }: DialogProps): ReactNode {
  return (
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
  );
}

function exportOne({ id, name, meta, content }: Plugin): void {
  const text = JSON.stringify([{ id, name, meta, content }], null, 2);
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  download(href, `${id}.json`);
  URL.revokeObjectURL(href);
}
