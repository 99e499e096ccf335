import { z } from 'zod';

import { chatRequest, jsonObject } from './chat.ts';
import { type Methods, nothing, type Service } from './contract.ts';
import { pluginKind, valveScope } from './plugin.ts';

const id = z.string().min(1).max(512);
const byId = z.object({ id });
const none = z.object({});
const record = jsonObject.nullable();
const records = z.array(jsonObject);
const inMessage = z.object({ id, message_id: id.max(256) });

/** All that a plugin can ask of the platform. Records have Open WebUI's shapes. */
export const platformOperations = {
  /** With neither field, the caller. */
  'users.get': {
    params: z.object({ id: id.optional(), email: z.string().optional() }),
    result: record,
  },
  'users.list': { params: none, result: records },
  'groups.list': { params: z.object({ member_id: id.nullish() }), result: records },

  'chats.get': { params: z.object({ id: z.string().max(512) }), result: record },
  /** The latest first. Without `user_id`, everyone's. */
  'chats.list': {
    params: z.object({
      user_id: id.nullish(),
      archived: z.boolean().nullish(),
      pinned: z.boolean().nullish(),
      text: z.string().nullish(),
      skip: z.int().min(0).nullish(),
      limit: z.int().min(1).nullish(),
    }),
    result: records,
  },
  'chats.create': { params: z.object({ user_id: id, chat: jsonObject }), result: jsonObject },
  'chats.update': {
    params: z.object({ id, chat: jsonObject.optional(), tags: z.array(z.string()).optional() }),
    result: record,
  },
  /** Sets the fields in `set`, and adds to the lists in `append`. Gives the chat. */
  'chats.editMessage': {
    params: inMessage.extend({
      set: jsonObject.optional(),
      append: z.record(z.string(), z.array(z.unknown())).optional(),
    }),
    result: record,
  },
  'chats.delete': { params: byId, result: z.boolean() },

  'files.get': { params: byId, result: record },
  /** Those within reach, without their text. */
  'files.list': { params: z.object({ user_id: id.nullish() }), result: records },
  /** Items are the content, in base64. */
  'files.read': { params: byId, item: z.string(), result: record },
  /** The file belongs to the caller. `process` extracts its text. */
  'files.create': {
    params: z.object({
      id: id.nullish(),
      filename: z.string(),
      base64: z.string(),
      content_type: z.string().nullish(),
      meta: jsonObject.nullish(),
      text: z.string().nullish(),
      process: z.boolean().optional(),
    }),
    result: jsonObject,
  },
  'files.update': {
    params: byId.extend({
      meta: jsonObject.nullish(),
      text: z.string().nullish(),
      process: z.boolean().optional(),
    }),
    result: record,
  },
  'files.delete': { params: byId, result: z.boolean() },

  /** Those that the caller may read, or with `everyones` and `all_users_data`, all. */
  'knowledge.list': {
    params: z.object({ id: id.nullish(), everyones: z.boolean().optional() }),
    result: records,
  },
  /** Without their text. */
  'knowledge.files': { params: byId, result: records },
  'knowledge.search': {
    params: z.object({
      knowledge_ids: z.array(id).max(1000).nullish(),
      query: z.string().trim().min(1).max(10_000),
      count: z.int().min(1).max(50),
    }),
    result: jsonObject,
  },
  /** It is private to the caller. */
  'knowledge.create': {
    params: z.object({
      name: z.string().trim().min(1).max(256),
      description: z.string().max(10_000),
    }),
    result: jsonObject,
  },
  'knowledge.addFile': { params: byId.extend({ file_id: id }), result: z.boolean() },

  'memories.list': { params: z.object({ user_id: id.nullish() }), result: records },
  'memories.query': {
    params: z.object({ content: z.string(), k: z.int().min(1).nullish() }),
    result: jsonObject,
  },
  /** With `id`, `content`, `type` and `path`, as the action needs. Null: there is no such memory. */
  'memories.change': {
    params: z.looseObject({
      user_id: id.nullish(),
      action: z.enum(['add', 'replace', 'move', 'remove']),
    }),
    result: record,
  },

  'notes.list': { params: z.object({ user_id: id.nullish(), id: id.nullish() }), result: records },
  /** Without an id, it creates one. */
  'notes.save': {
    params: z.object({ user_id: id.nullish(), id: id.nullish(), note: jsonObject }),
    result: jsonObject,
  },
  'notes.delete': { params: byId, result: z.boolean() },

  'models.list': { params: none, result: records },
  /** A streamed request's chunks come as items, and then the result is null. */
  'models.complete': { params: chatRequest, item: jsonObject, result: record },

  /** Without source or valves. */
  'plugins.list': { params: z.object({ kind: pluginKind }), result: records },
  /** A plugin's own only. */
  'plugins.valves': {
    params: z.object({ kind: pluginKind, id, scope: valveScope }),
    result: jsonObject,
  },
  /** Those of the turn's tools that `tool_ids` names, by the name that a model would see. */
  'tools.list': { params: z.object({ tool_ids: z.array(id) }), result: jsonObject },
  'tools.call': {
    params: z.object({ tool_id: id, name: id, arguments: jsonObject }),
    result: z.string(),
  },

  /** Every row, without secrets or content. */
  'database.table': {
    params: z.object({ name: z.enum(['user', 'group', 'group_member', 'chat', 'file']) }),
    result: records,
  },
} satisfies Methods;
export type PlatformOperation = keyof typeof platformOperations;

/** The API checks `params` against the operation's own schema. */
export const platformCall = {
  params: z.object({ operation: z.string().max(100), params: z.unknown() }),
  item: z.unknown(),
  result: z.unknown(),
};

/** A capability's token names the replica that issued it. */
export const CAPABILITY_TOKEN = /^pc-([a-z0-9]{1,32})-[a-f0-9-]{36}$/;

const capability = z.string().regex(CAPABILITY_TOKEN);

/** How a plugin reaches the platform over HTTP, from inside its sandbox. */
export const platformAccess = z.object({ url: z.string(), token: z.string() });
export type PlatformAccess = z.infer<typeof platformAccess>;

/** From workers to the replica that issued a capability, which may outlast its turn's sessions. */
export const platformService = {
  name: 'platform',
  client: {
    /** The HTTP request's body, in base64. It is not read until the capability has been checked. */
    body: { params: nothing, item: z.string(), result: nothing },
  },
  server: {
    call: { ...platformCall, params: platformCall.params.extend({ capability }) },
    /** The first item is the response's head, and the others its body, in base64. */
    http: {
      params: z.object({ capability, method: z.string(), url: z.string(), type: z.string() }),
      item: z.union([z.object({ status: z.int(), type: z.string() }), z.string()]),
      result: nothing,
    },
  },
} satisfies Service;
