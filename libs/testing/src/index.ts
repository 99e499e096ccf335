/**
 * End-to-end tests: a real, built Penstock in the Vitest project's topology, and a scripted model.
 *
 *     const penstock = usePenstock();   // or ({ replicas: 2, extraWorkers, settings })
 *
 *     test('a filter masks the question', async () => {
 *       await penstock.installFilter(source, { valves: { word: 'secret' } });
 *       penstock.model.script(say('Hel', 'lo'));
 *       const { id, text } = await penstock.admin.chat('a secret', { stream: true });
 *       expect(penstock.model.requests[0].body.messages).toEqual(…);
 *       expect(await penstock.audit({ turn_id: id })).toMatchObject(…);
 *     });
 *
 * Run one file with `npx vitest run --project embedded e2e/name.test.ts`, or `--project cluster`.
 *
 * penstock (penstock.ts)
 * - `admin`, `anonymous`, `addUser({ role?, name? })`, `addGroup(...users)`, `withToken(token)`
 * - `installTool | installFilter | installPipe | installFunction(source, { id?, valves?, policy?, access?, active?,
 *   global?, witnessed? })` gives `{ id, path, update(source), setValves(…), setPolicy(…), remove() }`.
 *   Functions start active, and filters global, unless told otherwise.
 * - `addPreset({ params?, meta?, … })` gives the id of a model preset over the scripted model
 * - `audit({ turn_id?, plugin_id?, action? })`, oldest first; `lastTurn()`; `defer(undo)`
 * - `witness`: `heard`, the words that plugins passed to `tell`; `hold(word)` blocks that `tell`
 * - `logs()`, `sql(text, values?)`, `lastSql(text)`, `dataDir`, `topology`
 * - `kill | stop | start | restart | freeze | thaw(part?)`: `api`, `api-2`, `filter-worker`,
 *   `tool-runner`, `pipe-worker`, `jobs`, `postgres`, `nats` or `redis`; with none, every service.
 *   In the embedded topology, every name means the one process.
 *
 * A client (client.ts)
 * - `get | post | delete(path, body?)` give the JSON body and throw unless the status is 2xx
 * - `request(method, path, body?, headers?)` gives `{ status, headers, body }` and does not throw
 * - `openai`, the npm client; `chat(text | messages, fields?)` uses it to collect a whole answer
 * - `begin(…)` starts a streamed turn: `id`, `text` and `events` so far, `ended`, `hangUp()`
 * - `upload(name, content)`; `newChat()` gives an id, and `answerIn(id)` its last message
 * - `stream(method, path, body?)` is like `begin`, for any route that streams chunks
 * - `on(1)`, the same user on the second replica; `id`, `email`, `password`, `token`, `url`
 *
 * penstock.model (model/): offers `MODEL`, and echoes the last message unless scripted
 * - `script(...replies)`, one per request; `always(reply)`; `requests`, each `{ body, headers,
 *   aborted }`; `models`, the ids it lists; `url`. `ScriptedModel.start()` makes another.
 * - `say(...steps)`, streamed or not as asked. A step is text, a delta such as
 *   `{ reasoning_content }`, a `gate()`, `pause(ms)`, `hang` or `cut`.
 * - `answer({ steps, finishReason?, usage?, extra? })`, `callTools({ name, arguments }, …)`,
 *   `httpError(status, body?, headers?)`, `raw(...pieces)` with `sse(...events)` and `cutAt(…)`
 * - or any function `(request) => reply`
 *
 * `PackageIndex.start()` serves wheels and source packages that a test makes; pass its `settings`.
 * `startHttpStandIn(respond)` and `McpStandIn.start(tools)` stand in for tool servers.
 *
 * After each test, whatever was killed or frozen runs again, what the test installed is removed
 * and the model is reset. What `beforeAll` installs stays for the file.
 */
export * from './standalone.ts';
export * from './use-penstock.ts';
