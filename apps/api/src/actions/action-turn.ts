import { Fault, type PluginEvent, toolService, jsonBytes } from '@penstock/protocol';
import { Sequencer } from '@penstock/turn';

import type { Performer, PlannedModel } from '../turns/planning/performers.ts';
import type { Plans } from '../turns/planning/plans.ts';
import { contextOf } from '../turns/planning/turn-context.ts';
import { recordRefusal, withCurrentPlans } from '../turns/running/admission.ts';
import type { Step } from '../turns/running/ledger.ts';
import { vetting } from '../turns/running/plugin-events.ts';
import { actionFault } from '../turns/running/plugin-faults.ts';
import { pluginStep } from '../turns/running/steps.ts';
import { Turn, type TurnOrigin, type TurnServices } from '../turns/running/turn.ts';
import type { ActionBody, ActionForm } from './action-body.ts';

export interface ActionOrder extends TurnOrigin {
  /** `<function>`, or `<function>.<sub-action>`. */
  action: string;
  form: ActionForm;
  body: ActionBody;
}

interface Plan {
  plans: Plans;
  model: PlannedModel;
  performer: Performer;
  step: Step;
}

/** One press of an action's button. It resolves to what the action returned. */
export class ActionTurn extends Turn {
  constructor(
    private readonly order: ActionOrder,
    services: TurnServices,
  ) {
    super(order, services);
  }

  protected async perform(): Promise<unknown> {
    const plan = await withCurrentPlans(this.currentPlans, (plans, epoch) =>
      this.plan(plans, epoch),
    );
    const run = (await this.ledger.begin([plan.step]))[0]!;
    try {
      const result = await this.call(plan);
      run.end();
      return result;
    } catch (error) {
      const { data } = Fault.from(error);
      run.end(data);
      throw actionFault(this.order.action, data);
    }
  }

  private async plan(plans: Plans, epoch?: number): Promise<Plan | false> {
    const { action, form } = this.order;
    try {
      const model = await plans.model(form.model);
      const performer = await plans.action(model, action);
      const step = pluginStep('action.run', performer.plugin, 'action', {
        action,
        chat_id: form.chat_id,
      });
      return (await this.ledger.intend([step], epoch)) && { plans, model, performer, step };
    } catch (error) {
      if (await recordRefusal(form, error, this.ledger, epoch)) throw error;
      return false;
    }
  }

  private async call({ plans, model, performer }: Plan): Promise<unknown> {
    const { id, http, audience, action, form, body } = this.order;
    const { chat_id, session_id } = form;
    const request = {
      model: form.model,
      messages: body.messages,
      chat_id,
      session_id,
      id: form.id,
    };
    const context = contextOf({
      id,
      body: request,
      http,
      caller: plans.caller,
      model,
      filters: [],
    });
    const inOrder = new Sequencer(() => {}, this.services.settings);
    const hear = (event: PluginEvent): Promise<void> | void =>
      inOrder.pushEvent(event, () => audience.event(event));
    const sessions = this.openSessions(context, request);
    sessions.refuseOversized(jsonBytes(body));
    const session = sessions.withPlugins(toolService, [performer], {
      onEvent: (event) => void hear(event),
    });

    sessions.scope.root.mayHaveActed = true;
    const params = { id: action.slice(action.indexOf('.') + 1), body };
    const onItem = vetting(performer, (output) =>
      'event' in output ? hear(output.event) : undefined,
    );
    try {
      return await Promise.race([inOrder.failure, session.call('action', params, { onItem })]);
    } finally {
      await inOrder.settled();
    }
  }
}
