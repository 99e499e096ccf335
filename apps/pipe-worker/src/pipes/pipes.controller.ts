import { Controller, Inject } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { PluginRuntime } from '@penstock/plugin-runtime';
import { pipeService } from '@penstock/protocol';
import { scrubber } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';

import { AnswerReader } from '../answers/answer-reader.ts';
import { OwnOutlet } from './own-outlet.ts';
import { PipeAnswer } from './pipe-answer.ts';

/** Shorter keys are dummies, such as "ollama", which an answer may well use as a word. */
const MIN_SECRET_IN_ANSWER = 10;

@Controller()
export class PipesController {
  constructor(
    private readonly runtime: PluginRuntime,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Serves(pipeService)
  accept(session: ServerSession<typeof pipeService>): void {
    const hosting = this.runtime.host(session);
    session.serve({
      ...hosting.handlers,
      models: async (_, { signal }) => {
        const { plugin } = hosting;
        return plugin.scrub(await plugin.call('models', null, { signal }));
      },
      pipe: async (params, call) => {
        const { plugin } = hosting;
        const scrub = (text: string): string => plugin.scrub(text);
        const scrubAnswer = scrubber(
          plugin.binding.secrets.filter(({ length }) => length >= MIN_SECRET_IN_ANSWER),
        );
        const options = { settings: this.settings, scrub, allowEvents: true };
        // Only a `Pipeline` has hooks beside its `pipe`.
        const { hooks } = plugin.binding;
        const { signal } = call;
        const body = hooks.includes('inlet')
          ? await plugin.call('hook', { hook: 'inlet', body: params.body }, { signal })
          : params.body;
        const outlet =
          hooks.includes('outlet') && !params.task ? new OwnOutlet(plugin, call) : undefined;
        const answer = new PipeAnswer(new AnswerReader(outlet ?? call, options));
        await plugin.call(
          'pipe',
          { ...params, body },
          {
            signal,
            renewedByItems: true,
            // Pipes commonly answer with the text of an exception, and so with the key in its URL.
            onItem: (output) => answer.read(scrubAnswer(output)),
          },
        );
        answer.finish();
        const { message_id: id, chat_id, session_id } = hosting.turn()?.metadata ?? {};
        await outlet?.run(body, { id, chat_id, session_id }, scrubAnswer);
        return null;
      },
    });
  }
}
