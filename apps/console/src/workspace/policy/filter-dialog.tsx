import type { ReactNode } from 'react';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Field } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Loaded } from '../../ui/states.tsx';
import type { Plugin } from '../plugins/plugin.ts';
import { usePolicy } from './policy.ts';
import { t } from './texts.ts';

type Text = Parameters<typeof t>[0];

/** Asks what a filter's users will notice. The answers are saved before it is switched on. */
export function FilterDialog({
  plugin,
  onClose,
}: {
  plugin: Plugin;
  onClose: () => void;
}): ReactNode {
  const { root, params, name } = plugin;
  const switchOn = async ({ everyModel, ...body }: Record<string, string>): Promise<void> => {
    await http.POST(`${root}/policy`, { params, body });
    // The other two routes flip what is there, which may not be what this page last saw.
    const { data: present } = await http.GET(root, { params });
    if (present!.is_global !== Boolean(everyModel))
      await http.POST(`${root}/toggle/global`, { params });
    if (!present!.is_active) await http.POST(`${root}/toggle`, { params });
  };
  return (
    <Dialog title={t('switchOnOne', { name })} onClose={onClose}>
      <Loaded query={usePolicy(plugin)}>
        {({ value: policy }) => (
          <Form
            submit={t('switchOn')}
            buttons={<Button onClick={onClose}>{words('cancel')}</Button>}
            onSubmit={switchOn}
            onDone={onClose}
          >
            {plugin.hooks?.includes('outlet') && (
              <Choice
                name="outlet"
                chosen={policy.outlet}
                options={[
                  ['hold', 'holdHint'],
                  ['after', 'afterHint'],
                ]}
              />
            )}
            <Choice
              name="activation"
              chosen={policy.activation}
              options={[['always'], ['default_on'], ['opt_in']]}
            />
            <div className="border-t pt-4">
              <Field inline label={t('everyModel')} hint={t('everyModelHint')}>
                <Checkbox name="everyModel" defaultChecked={plugin.is_global} />
              </Field>
            </div>
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}

function Choice({
  name,
  chosen,
  options,
}: {
  name: Text;
  chosen: string;
  options: [value: Text, hint?: Text][];
}): ReactNode {
  return (
    <fieldset className="grid gap-2">
      <legend className="text-muted mb-2">{t(name)}</legend>
      {options.map(([value, hint]) => (
        <Field key={value} inline label={t(value)} hint={hint && t(hint)}>
          <Checkbox type="radio" {...{ name, value }} defaultChecked={value === chosen} />
        </Field>
      ))}
    </fieldset>
  );
}
