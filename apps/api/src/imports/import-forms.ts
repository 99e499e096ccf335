import { Role } from '@penstock/db';
import { jsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { grant } from '../access/index.ts';
import { chatDocument } from '../chats/index.ts';
import { apiKey, baseUrl, connectionConfig } from '../connections/connection-forms.ts';
import { groupChanges } from '../groups/group-forms.ts';
import { newBaseForm } from '../knowledge/knowledge-forms.ts';
import { newMemory } from '../memories/memory-forms.ts';
import { newModelForm } from '../models/model-forms.ts';
import { newNote } from '../notes/note-forms.ts';
import { policyChoices } from '../plugins/policy/policy.ts';
import { serverForm } from '../tool-servers/server-forms.ts';
import { storedHash } from '../users/passwords.ts';
import { newUserForm } from '../users/user-forms.ts';

const id = z.string().min(1).max(2560);
const time = z.iso.datetime().transform((text) => new Date(text));
const dated = { id, createdAt: time, updatedAt: time };
const personal = { ...dated, userId: id };
/** Without an owner, it is the importer's. */
const shared = { ...dated, userId: id.optional(), grants: z.array(grant) };

const plugin = z.object({
  id,
  userId: id.optional(),
  name: z.string().trim().min(1).max(256),
  content: z.string(),
  meta: z.record(z.string(), z.json()),
  grants: z.array(grant),
  /** These three are absent if the source does not say, and then stay as they are. */
  valves: jsonObject.optional(),
  isActive: z.boolean().optional(),
  isGlobal: z.boolean().optional(),
  /** For a filter that users can switch. */
  startsOn: z.boolean(),
});
const userValves = z.object({ id, valves: jsonObject });

export const itemForms = {
  user: newUserForm.pick({ name: true, email: true, profile_image_url: true }).extend({
    ...dated,
    role: z.enum(Role),
    isActive: z.boolean(),
    passwordHash: storedHash.nullable(),
    /** Who they are to this server's identity provider. */
    subject: z.string().min(1).max(512).nullable(),
    settings: jsonObject,
  }),
  group: groupChanges
    .required({ name: true, description: true })
    .omit({ user_ids: true })
    .extend({ ...dated, userId: id.optional(), memberIds: z.array(id) }),
  tool: plugin,
  function: plugin,
  /** The id of these two is `<plugin>/<user>`. */
  tool_user_valves: userValves,
  function_user_valves: userValves,
  /** Its id is its URL, and then a space and its prefix if it has one. */
  connection: z.object({
    id,
    url: baseUrl,
    key: apiKey,
    config: connectionConfig,
  }),
  tool_server: z.object({ id, server: serverForm }),
  model: newModelForm.omit({ access_control: true, access_grants: true }).extend(shared),
  file: z.object({
    ...personal,
    text: z.string().nullable(),
    meta: jsonObject,
    /** For a new one: the importer's own upload of its bytes, which becomes this file. */
    uploadId: id.optional(),
  }),
  knowledge: newBaseForm
    .pick({ name: true, description: true })
    .extend({ ...shared, fileIds: z.array(id) }),
  chat: z.object({
    ...personal,
    document: chatDocument,
    tags: z.array(z.string()),
    pinned: z.boolean(),
    archived: z.boolean(),
    fileIds: z.array(id),
  }),
  memory: newMemory.extend(personal),
  note: newNote.pick({ title: true, data: true, meta: true }).extend({ ...shared, ...personal }),
};

export type ImportKind = keyof typeof itemForms;
export type Sent<Kind extends ImportKind> = z.input<(typeof itemForms)[Kind]>;
export type Item<Kind extends ImportKind> = z.output<(typeof itemForms)[Kind]>;

/** Each item is checked by itself, so that a bad one holds up no other. */
export const batchForm = z.object({
  kind: z.enum(Object.keys(itemForms) as ImportKind[]),
  dry_run: z.boolean().default(false),
  items: z.array(z.looseObject({ id })).max(200),
});
export type Batch = z.infer<typeof batchForm>;

const proposal = policyChoices.pick({ egress: true, grants: true, outlet: true });
export type Proposal = z.infer<typeof proposal>;

export const result = z.object({
  id: z.string(),
  /** `matched`: an account that was there stands for it. `kept`: what Penstock has differs, and stays. */
  outcome: z.enum(['created', 'updated', 'unchanged', 'matched', 'kept', 'failed']),
  /** Its id in Penstock, if it has been moved and is still there. */
  target: z.string().optional(),
  /** Of what is kept: no import has moved it in full. */
  unfinished: z.boolean().optional(),
  notes: z.array(z.string()),
  proposal: proposal.optional(),
});
export type Result = z.infer<typeof result>;

export const groundwork = z.object({
  issuer: z.string().nullable(),
  /** Pairs of an id in Open WebUI and one in Penstock, from earlier imports. */
  user: z.array(z.tuple([z.string(), z.string()])),
  group: z.array(z.tuple([z.string(), z.string()])),
});
export type Groundwork = z.infer<typeof groundwork>;
