// Prints the SQL that takes prisma/migrations to prisma/schema.prisma, and exits with 2 if there
// is any. It uses the schema engine's WebAssembly build, so it needs no server and no download.
import { readdirSync, readFileSync } from 'node:fs';

import { PGlite } from '@electric-sql/pglite';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import { PrismaPGlite } from 'pglite-prisma-adapter';

const migrations = new URL('../../prisma/migrations/', import.meta.url);
const schema = readFileSync(new URL('../../prisma/schema.prisma', import.meta.url), 'utf8');

const database = await PGlite.create();
for (const name of readdirSync(migrations).toSorted()) {
  await database.exec(readFileSync(new URL(`${name}/migration.sql`, migrations), 'utf8'));
}

const wasm = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
const { instance } = await WebAssembly.instantiate(readFileSync(wasm), {
  './schema_engine_bg.js': bindings,
});
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

const engine = await bindings.SchemaEngine.new(
  { datamodels: [['schema.prisma', schema]] },
  () => {},
  bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(database)),
);
const files = [{ path: 'schema.prisma', content: schema }];
const { exitCode, stdout } = await engine.diff({
  from: { tag: 'schemaDatasource', files, configDir: '.' },
  to: { tag: 'schemaDatamodel', files },
  script: true,
  exitCode: true,
  filters: { externalTables: [], externalEnums: [] },
});
await database.close();

process.stdout.write(stdout);
process.exitCode = exitCode;
