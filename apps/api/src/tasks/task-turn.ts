import { log } from '@penstock/logging';
import { type ChatRequest, Fault, isObject, type Message } from '@penstock/protocol';
import { forModel, taskEvent, type TaskName, taskNames, taskRequest } from '@penstock/turn';

import type { PlannedFilter, PlannedModel } from '../turns/planning/performers.ts';
import type { Plans } from '../turns/planning/plans.ts';
import { contextOf } from '../turns/planning/turn-context.ts';
import { recordRefusal, withCurrentPlans } from '../turns/running/admission.ts';
import { FilterChain } from '../turns/running/filter-chain.ts';
import { ModelCaller } from '../turns/running/model-caller.ts';
import { roundSteps } from '../turns/running/steps.ts';
import { Toolbox } from '../turns/running/toolbox.ts';
import { NOBODY, Turn, type TurnOrigin, type TurnServices } from '../turns/running/turn.ts';
import type { TaskConfig, TaskSettings } from './task-settings.ts';

export interface TaskOrder extends TurnOrigin {
  /** The request of the turn that has just been answered. */
  body: ChatRequest;
  /** The model that answered it, which an inlet may have chosen. */
  model: string;
  filters: readonly PlannedFilter[];
  /** As the inlets left it, with the answer as the outlets left it. */
  conversation: Message[];
  settings: TaskSettings;
}

interface Plan {
  plans: Plans;
  config: TaskConfig;
  tasks: TaskName[];
  model: PlannedModel;
  filters: PlannedFilter[];
}

const MAX_REPLY_LENGTH = 200_000;

export function requestedTasks({ background_tasks: wanted }: ChatRequest): TaskName[] {
  return isObject(wanted) ? taskNames.filter((task) => wanted[task] === true) : [];
}

/** Makes a title, tags and follow-ups after an answer. It goes by the id of that answer's turn. */
export class TaskTurn extends Turn<void> {
  constructor(
    private readonly order: TaskOrder,
    services: TurnServices,
  ) {
    super({ ...order, audience: NOBODY }, services);
  }

  protected async perform(): Promise<void> {
    const plan = await withCurrentPlans(this.currentPlans, (plans, epoch) =>
      this.plan(plans, epoch),
    );
    await Promise.all(
      plan.tasks.map((task) =>
        this.carryOut(task, plan).catch((error: unknown) =>
          log.info({ turn_id: this.id, task, code: Fault.from(error).code }, 'Task failed'),
        ),
      ),
    );
  }

  /** The `request` hooks of the answer's turn and of the task model both apply. */
  private async plan(plans: Plans, epoch?: number): Promise<Plan | false> {
    const { body, settings } = this.order;
    const config = await settings.get();
    const tasks = requestedTasks(body).filter((task) => config[`ENABLE_${upper(task)}`]);
    const chosen = config.TASK_MODEL_EXTERNAL || config.TASK_MODEL;
    try {
      const model = await (chosen ? plans.appointedModel(chosen) : plans.model(this.order.model));
      const filterIds = [...this.order.filters.map(({ plugin }) => plugin.id), ...model.filterIds];
      const { running } = await plans.filters({ ...model, filterIds }, body.filter_ids);
      const filters = running.filter(({ hooks }) => hooks.includes('request'));
      const steps = tasks.flatMap(() => roundSteps(filters, model));
      return (await this.ledger.intend(steps, epoch)) && { plans, config, tasks, model, filters };
    } catch (error) {
      if (await recordRefusal({ model: chosen || body.model }, error, this.ledger, epoch))
        throw error;
      return false;
    }
  }

  private async carryOut(task: TaskName, { plans, config, model, filters }: Plan): Promise<void> {
    const { id, http, conversation, audience } = this.order;
    const template = config[`${upper(task)}_PROMPT_TEMPLATE`];
    const prompt = taskRequest(task, model.id, conversation, template);
    const request = forModel(prompt, { ...model.params, system: undefined });

    const { chat_id, session_id, id: messageId } = this.order.body;
    const body = { ...request, chat_id, session_id, id: messageId };
    const context = contextOf({ id, body, http, caller: plans.caller, model, filters });
    Object.assign(context.metadata, {
      task,
      task_body: { model: this.order.model, messages: conversation, chat_id },
    });
    const sessions = this.openSessions(context, request);
    const parts = this.toolboxParts(sessions);
    const toolbox = new Toolbox([], [], parts);
    const chain = new FilterChain(filters, {
      ...parts,
      abort: (reason) => this.abort(reason),
      filtersFor: async () => [],
    });

    let reply = '';
    await new ModelCaller(model, { ...parts, toolbox }).call(
      await chain.request(request),
      (output) => {
        if (!('chunks' in output)) return;
        for (const { choices } of output.chunks) reply += choices[0]?.delta.content ?? '';
        if (reply.length > MAX_REPLY_LENGTH)
          throw new Fault('limit_exceeded', 'The reply is too long.');
      },
      task,
    );
    const event = taskEvent(task, reply);
    if (event) await audience.event(event);
  }
}

function upper(task: TaskName): Uppercase<TaskName> {
  return task.toUpperCase() as Uppercase<TaskName>;
}
