// What the command line needs of the API in order to import, without loading it.
export { EVERYONE, type Grant, grant } from '../access/grants.ts';
export { grantsFrom, sharingFields } from '../access/sharing.ts';
export { storableJson } from '@penstock/db';
export type { Groundwork, ImportKind, Proposal, Result, Sent } from './import-forms.ts';
