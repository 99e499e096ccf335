import { useMutation } from '@tanstack/react-query';
import { PlugZap } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { SharingEditor } from '../../sharing/sharing-editor.tsx';
import { Button } from '../../ui/button.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, Field, Input, Select } from '../../ui/fields.tsx';
import { Notice } from '../../ui/notice.tsx';
import { common } from '../parts/texts.ts';
import { AdvancedFields, LocalFields, RemoteFields } from './server-fields.tsx';
import { grantsOf, type Kind, kindOf, KINDS, type Server, serverFrom } from './servers.ts';
import { t } from './texts.ts';
import { ToolList } from './tool-list.tsx';

interface ServerDialogProps {
  server?: Server;
  onSave: (server: Server) => Promise<unknown>;
  onClose: () => void;
}

export function ServerDialog({ server, onSave, onClose }: ServerDialogProps): ReactNode {
  const [kind, setKind] = useState(server ? kindOf(server) : 'http');
  const [grants, setGrants] = useState(grantsOf(server));
  const trial = useMutation({
    mutationFn: async (body: Server) =>
      (await http.POST('/api/v1/configs/tool_servers/verify', { body })).data!,
    meta: { showsError: true, keepsQueries: true },
  });
  const tryOut = (form: HTMLFormElement): void => {
    const values = Object.fromEntries(new FormData(form)) as Record<string, string>;
    if (form.reportValidity()) trial.mutate(serverFrom(values, grants, server));
  };

  return (
    <FormDialog
      title={t(server ? 'edit' : 'add')}
      onSubmit={(values) => onSave(serverFrom(values, grants, server))}
      onClose={onClose}
    >
      <Field label={common('type')}>
        <Select
          name="kind"
          options={KINDS}
          value={kind}
          onChange={({ target }) => setKind(target.value as Kind)}
        />
      </Field>
      <div className="grid grid-cols-2 gap-4">
        <Field label={words('name')}>
          <Input name="name" defaultValue={server?.info?.name ?? ''} />
        </Field>
        <Field label={t('id')}>
          <Input
            name="id"
            title={t('idHint')}
            placeholder="wiki"
            defaultValue={server?.info?.id ?? ''}
            readOnly={Boolean(server)}
            required
          />
        </Field>
      </div>
      {kind === 'stdio' ? (
        <LocalFields server={server} />
      ) : (
        <RemoteFields kind={kind} server={server} />
      )}
      <Field inline label={t('confirm')}>
        <Checkbox
          name="confirm"
          defaultChecked={server ? server.config?.confirm_writes === true : true}
        />
      </Field>
      <SharingEditor value={grants} onChange={setGrants} readOnlyAccess />
      <AdvancedFields kind={kind} server={server} />
      <Button
        icon={PlugZap}
        busy={trial.isPending}
        className="w-fit"
        onClick={({ currentTarget }) => tryOut(currentTarget.form!)}
      >
        {t('test')}
      </Button>
      {trial.error && <Notice tone="danger">{trial.error.message}</Notice>}
      {trial.data && <ToolList status={trial.data} />}
    </FormDialog>
  );
}
