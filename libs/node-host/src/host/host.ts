import { Fault, type hostMethods } from '@penstock/protocol';
import type { Handlers, Served } from '@penstock/rpc';

import { runAction } from './calls/actions.ts';
import { runHook, runStream } from './calls/filters.ts';
import { listModels, runPipe } from './calls/pipes.ts';
import { runTool } from './calls/tools.ts';
import { Turn, type WorkerSession } from './calls/turn.ts';
import { describe } from './plugin/description.ts';
import { LoadedPlugin } from './plugin/loaded-plugin.ts';
import { Source } from './plugin/source.ts';

/** Routes each session's methods to the one plugin that this process holds. */
export class Host {
  private source = new Source('');
  private plugin?: LoadedPlugin;

  /** `packages` is the folder of the plugin's `node_modules`, if it has any. */
  constructor(private readonly packages: string | undefined) {}

  handlersFor(session: WorkerSession): Handlers<typeof hostMethods> {
    let turn: Turn | undefined;
    const inTurn =
      <Params, Call extends Served, Result>(
        run: (turn: Turn, params: Params, call: Call) => Result | Promise<Result>,
      ) =>
      async (params: Params, call: Call): Promise<Result> => {
        if (!turn) throw new Fault('internal', 'A call came before `load` and `begin`.');
        try {
          return await run(turn, params, call);
        } catch (error) {
          throw call.signal.aborted ? call.signal.reason : this.source.faultOf(error);
        } finally {
          turn.sendMetadata();
        }
      };

    return {
      ping: () => null,
      prepare: () => null,
      unload: () => null,
      load: async (params) => {
        this.source = new Source(params.source);
        try {
          const exported = await this.source.execute(this.packages);
          this.plugin = new LoadedPlugin(exported, this.source, params);
          return describe(this.plugin);
        } catch (error) {
          throw this.source.faultOf(error);
        }
      },
      begin: (params) => void (turn = this.plugin && new Turn(this.plugin, session, params)),
      metadata: (patch) => turn?.metadata.apply(patch),
      checkValves: inTurn(({ plugin }, { scope, values }) => plugin.valves[scope].check(values)),
      // A zod schema has no methods to name.
      valveOptions: () => ({}),
      hook: inTurn(runHook),
      stream: inTurn(runStream),
      tool: inTurn(runTool),
      action: inTurn(runAction),
      observe: () => Promise.reject(new Fault('internal', 'Only Python has `Event` functions.')),
      pipe: inTurn(runPipe),
      models: inTurn(listModels),
    };
  }

  /** Puts an error that belongs to no call in the plugin's log. */
  report(error: unknown): void {
    const { traceback, message } = this.source.faultOf(error).data;
    console.error(`Uncaught ${traceback ?? message}`);
  }
}
