import { Fault, type JsonObject, type PipeOutput } from '@penstock/protocol';

import { type AnswerReader, CUT_SHORT } from '../answers/answer-reader.ts';

const DATA_LINE = /^data: ?(?:\{|\[DONE\])/;
const OTHER_FIELD = /^(?::|(?:event|id|retry): )/;
const ANSWER_KEYS = ['choices', 'usage', 'error', 'event'];

/** Reads what a pipe returns or yields, in each of the forms that pipes use. */
export class PipeAnswer {
  private relaysEvents = false;
  private relaysResponse = false;

  constructor(private readonly reader: AnswerReader) {}

  read(output: PipeOutput): Promise<void> | void {
    if ('text' in output) this.reader.text(output.text);
    else if ('line' in output) this.line(output.line);
    else if ('json' in output) this.json(output.json);
    else if ('sse' in output) this.response(output.sse);
    else this.reader.event(output.event);
    return this.reader.flush();
  }

  finish(): void {
    if (this.relaysResponse) this.reader.sse('\n\n');
    const { isProviderStream, complete } = this.reader;
    if ((this.relaysEvents || this.relaysResponse) && isProviderStream && !complete)
      throw CUT_SHORT;
    this.reader.finish();
  }

  /** A pipe that relays an event stream line by line passes on its comments too. */
  private line(line: string): void {
    if (DATA_LINE.test(line)) {
      this.relaysEvents = true;
      this.reader.sse(`${line}\n\n`);
    } else if (this.relaysEvents && OTHER_FIELD.test(line)) {
      this.reader.sse(`${line}\n\n`);
    } else {
      this.reader.text(line);
    }
  }

  /** A dict that is no part of OpenAI's format would otherwise vanish without a trace. */
  private json(document: JsonObject): void {
    if (ANSWER_KEYS.some((key) => key in document)) return this.reader.document(document);
    if (typeof document.detail === 'string') throw new Fault('plugin_error', document.detail);
    if (Object.keys(document).length > 0) this.reader.text(JSON.stringify(document));
  }

  private response(text: string): void {
    this.relaysResponse = true;
    this.reader.sse(text);
  }
}
