import { type Answer, type Context, definePipe } from '@penstock/sdk';

let made = 0;

async function* report({ emit }: Context): AsyncGenerator<string> {
  yield 'a';
  await emit({ type: 'status' });
  yield 'b';
  throw new Error('cut short'); // fails here
}

function* goOn({ metadata }: Context): Generator<string> {
  try {
    for (made = 1; ; made++) yield 'x'.repeat(100_000);
  } finally {
    metadata['closed'] = true;
  }
}

export default definePipe({
  models: async () => [{ id: 'v1.5', name: 'Big' }, { id: 'small' }],

  async pipe(body, context) {
    const pieces = body['value'] as string[];
    switch (body['do']) {
      case 'yield':
        return pieces.values();
      case 'respond':
        return new Response(ReadableStream.from(pieces.map((piece) => Buffer.from(piece))), {
          status: Number(body['status']),
          headers: { 'content-type': String(body['type']) },
        });
      case 'report':
        return report(context);
      case 'go on':
        return goOn(context);
      case 'count':
        return String(made);
      case 'use tool':
        return `${context.task}: ${await context.tools['add']!.call({ n: 1 })}`;
      default:
        return body['value'] as Answer;
    }
  },
});
