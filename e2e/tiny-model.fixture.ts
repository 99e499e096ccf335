import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import protobuf from 'protobufjs';

const LABELS = ['O', 'B-PER', 'B-LOC'];
const WORDS = { '[UNK]': 'O', Ada: 'B-PER', '##line': 'O', Lovelace: 'B-PER', Recife: 'B-LOC' };
const [FLOAT, INT64] = [1, 7];

type Field = [number: number, value: number | string | Uint8Array];

/** A protobuf message, by the field numbers of onnx.proto. */
function message(...fields: Field[]): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const [number, value] of fields) {
    if (typeof value === 'number') writer.uint32(number << 3).uint32(value);
    else writer.uint32((number << 3) | 2).bytes(Buffer.from(value));
  }
  return writer.finish();
}

function tensorNamed(name: string, type: number, ...dimensions: string[]): Uint8Array {
  const shape = message(...dimensions.map((one): Field => [1, message([2, one])]));
  return message([1, name], [2, message([1, message([1, type], [2, shape])])]);
}

/** Writes a token classifier in Hugging Face's layout. It looks each token up in a table. */
export function writeTinyModel(folder: string): void {
  const scores = Object.values(WORDS).flatMap((own) => LABELS.map((one) => Number(one === own)));
  const table = message(
    [1, scores.length / LABELS.length],
    [1, LABELS.length],
    [2, FLOAT],
    [8, 'table'],
    [9, new Uint8Array(Float32Array.from(scores).buffer)],
  );
  const graph = message(
    [1, message([1, 'table'], [1, 'input_ids'], [2, 'logits'], [4, 'Gather'])],
    [2, 'lookup'],
    [5, table],
    [11, tensorNamed('input_ids', INT64, 'batch', 'tokens')],
    [12, tensorNamed('logits', FLOAT, 'batch', 'tokens', 'labels')],
  );
  const tokenizer = {
    pre_tokenizer: { type: 'BertPreTokenizer' },
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(Object.keys(WORDS).map((word, id) => [word, id])),
    },
  };
  const files = {
    'model.onnx': message([1, 8], [7, graph], [8, message([2, 17])]),
    'tokenizer.json': JSON.stringify(tokenizer),
    'config.json': JSON.stringify({ id2label: Object.fromEntries(LABELS.entries()) }),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files))
    writeFileSync(path.join(folder, name), content);
}
