-- CreateEnum
CREATE TYPE "user_role" AS ENUM ('admin', 'author', 'auditor', 'user', 'pending');

-- CreateEnum
CREATE TYPE "key_scope" AS ENUM ('chat', 'manage', 'audit', 'delegate');

-- CreateEnum
CREATE TYPE "plugin_kind" AS ENUM ('tool', 'function');

-- CreateEnum
CREATE TYPE "submission_status" AS ENUM ('pending', 'approved', 'rejected', 'superseded');

-- CreateEnum
CREATE TYPE "build_status" AS ENUM ('queued', 'running', 'succeeded', 'failed');

-- CreateEnum
CREATE TYPE "ingestion_status" AS ENUM ('pending', 'completed', 'failed');

-- CreateEnum
CREATE TYPE "memory_type" AS ENUM ('user', 'context');

-- CreateTable
CREATE TABLE "epoch" (
    "id" INTEGER NOT NULL,
    "value" BIGINT NOT NULL,

    CONSTRAINT "epoch_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "replicas" (
    "id" TEXT NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "replicas_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_records" (
    "id" UUID NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "action" TEXT NOT NULL,
    "actor" JSONB,
    "plugin_id" TEXT,
    "plugin_version" TEXT,
    "hook" TEXT,
    "turn_id" TEXT,
    "trace_id" TEXT,
    "outcome" TEXT NOT NULL,
    "duration_ms" DOUBLE PRECISION,
    "detail" JSONB,
    "open_on" TEXT,

    CONSTRAINT "audit_records_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_chain" (
    "id" UUID NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "action" TEXT NOT NULL,
    "actor" JSONB,
    "plugin_id" TEXT,
    "plugin_version" TEXT,
    "hook" TEXT,
    "turn_id" TEXT,
    "trace_id" TEXT,
    "outcome" TEXT NOT NULL,
    "duration_ms" DOUBLE PRECISION,
    "detail" JSONB,
    "sequence" BIGINT NOT NULL,
    "digest" BYTEA NOT NULL,

    CONSTRAINT "audit_chain_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_ends" (
    "id" INTEGER NOT NULL,
    "pruned" JSONB NOT NULL,
    "head" JSONB NOT NULL,
    "signature" TEXT NOT NULL,

    CONSTRAINT "audit_ends_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "audit_export" (
    "id" INTEGER NOT NULL,
    "exported" BIGINT NOT NULL DEFAULT 0,
    "refused_from" BIGINT,
    "retry_at" TIMESTAMPTZ(3),
    "last_error" TEXT,
    "holder" TEXT,
    "held_until" TIMESTAMPTZ(3),

    CONSTRAINT "audit_export_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "flags" (
    "name" TEXT NOT NULL,

    CONSTRAINT "flags_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "key_check" (
    "id" INTEGER NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "key_check_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "users" (
    "id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "role" "user_role" NOT NULL,
    "is_active" BOOLEAN NOT NULL DEFAULT true,
    "password_hash" TEXT,
    "issuer" TEXT,
    "subject" TEXT,
    "profile_image_url" TEXT NOT NULL,
    "settings" JSONB NOT NULL DEFAULT '{}',
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sessions" (
    "token_hash" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("token_hash")
);

-- CreateTable
CREATE TABLE "provider_tokens" (
    "session_hash" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "leased_until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "provider_tokens_pkey" PRIMARY KEY ("session_hash")
);

-- CreateTable
CREATE TABLE "api_keys" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "token_hash" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "hint" TEXT NOT NULL,
    "scopes" "key_scope"[],
    "is_default" BOOLEAN NOT NULL,
    "turns_per_minute" INTEGER,
    "concurrent_turns" INTEGER,
    "expires_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "api_keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "groups" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "permissions" JSONB NOT NULL DEFAULT '{}',
    "data" JSONB NOT NULL DEFAULT '{}',
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "groups_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "group_members" (
    "group_id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,

    CONSTRAINT "group_members_pkey" PRIMARY KEY ("group_id","user_id")
);

-- CreateTable
CREATE TABLE "configuration" (
    "name" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "configuration_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "models" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "base_model_id" TEXT,
    "name" TEXT NOT NULL,
    "meta" JSONB NOT NULL,
    "params" JSONB NOT NULL,
    "grants" JSONB NOT NULL,
    "is_active" BOOLEAN NOT NULL DEFAULT true,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "models_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "plugins" (
    "kind" "plugin_kind" NOT NULL,
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "meta" JSONB NOT NULL,
    "grants" JSONB NOT NULL,
    "is_active" BOOLEAN NOT NULL DEFAULT false,
    "is_global" BOOLEAN NOT NULL DEFAULT false,
    "version_id" TEXT NOT NULL,
    "is_approved" BOOLEAN NOT NULL DEFAULT true,
    "is_killed" BOOLEAN NOT NULL DEFAULT false,
    "warrant" TEXT NOT NULL,
    "sealed_valves" TEXT,
    "sealed_policy" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "plugins_pkey" PRIMARY KEY ("kind","id")
);

-- CreateTable
CREATE TABLE "plugin_versions" (
    "id" TEXT NOT NULL,
    "kind" "plugin_kind" NOT NULL,
    "plugin_id" TEXT NOT NULL,
    "installed_at" TIMESTAMPTZ(3) NOT NULL,
    "hash" TEXT NOT NULL,
    "sealed_source" TEXT NOT NULL,
    "sealed_description" TEXT NOT NULL,
    "manifest" JSON NOT NULL,
    "lock_hash" TEXT,
    "author_id" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "plugin_versions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "submissions" (
    "version_id" TEXT NOT NULL,
    "kind" "plugin_kind" NOT NULL,
    "plugin_id" TEXT NOT NULL,
    "status" "submission_status" NOT NULL DEFAULT 'pending',
    "name" TEXT,
    "meta" JSONB,
    "reviewer_id" TEXT,
    "reason" TEXT,
    "decided_at" TIMESTAMPTZ(3),

    CONSTRAINT "submissions_pkey" PRIMARY KEY ("version_id")
);

-- CreateTable
CREATE TABLE "revoked_warrants" (
    "warrant" TEXT NOT NULL,

    CONSTRAINT "revoked_warrants_pkey" PRIMARY KEY ("warrant")
);

-- CreateTable
CREATE TABLE "inventory_reviews" (
    "id" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "requested_by" TEXT,
    "report" JSON NOT NULL,

    CONSTRAINT "inventory_reviews_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "locks" (
    "hash" TEXT NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "locks_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "builds" (
    "id" TEXT NOT NULL,
    "kind" "plugin_kind" NOT NULL,
    "plugin_id" TEXT NOT NULL,
    "requirements" TEXT[],
    "base_hash" TEXT NOT NULL,
    "status" "build_status" NOT NULL DEFAULT 'queued',
    "log" TEXT NOT NULL DEFAULT '',
    "fault" JSONB,
    "lock_hash" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "builds_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "jobs" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "payload" JSON NOT NULL,
    "attempts" INTEGER NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "jobs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "plugin_logs" (
    "id" BIGSERIAL NOT NULL,
    "kind" "plugin_kind" NOT NULL,
    "plugin_id" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "turn_id" TEXT,
    "user_id" TEXT,
    "sealed_text" TEXT NOT NULL,
    "exported_yet" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "plugin_logs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "user_valves" (
    "user_id" TEXT NOT NULL,
    "kind" "plugin_kind" NOT NULL,
    "plugin_id" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "user_valves_pkey" PRIMARY KEY ("user_id","kind","plugin_id")
);

-- CreateTable
CREATE TABLE "tool_listings" (
    "id" TEXT NOT NULL,
    "installation" TEXT NOT NULL,
    "user_id" TEXT,
    "revision" TEXT NOT NULL,
    "hash" TEXT,
    "sealed_catalogue" TEXT,
    "error" TEXT,
    "checked_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "tool_listings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "tool_server_tokens" (
    "user_id" TEXT NOT NULL,
    "installation" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "leased_until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "tool_server_tokens_pkey" PRIMARY KEY ("user_id","installation")
);

-- CreateTable
CREATE TABLE "chats" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "tags" TEXT[],
    "pinned" BOOLEAN NOT NULL DEFAULT false,
    "archived" BOOLEAN NOT NULL DEFAULT false,
    "current_id" TEXT,
    "fields" JSONB NOT NULL,
    "size" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "chats_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "chat_messages" (
    "chat_id" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "parent_id" TEXT,
    "position" SERIAL NOT NULL,
    "fields" JSONB NOT NULL,
    "turn_id" TEXT,
    "size" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "chat_messages_pkey" PRIMARY KEY ("chat_id","id")
);

-- CreateTable
CREATE TABLE "chat_files" (
    "chat_id" TEXT NOT NULL,
    "file_id" TEXT NOT NULL,

    CONSTRAINT "chat_files_pkey" PRIMARY KEY ("chat_id","file_id")
);

-- CreateTable
CREATE TABLE "files" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "content_type" TEXT NOT NULL,
    "size" INTEGER NOT NULL,
    "hash" TEXT,
    "text" TEXT,
    "error" TEXT,
    "meta" JSONB NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "files_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "knowledge_bases" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "grants" JSONB NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "knowledge_bases_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "knowledge_files" (
    "knowledge_id" TEXT NOT NULL,
    "file_id" TEXT NOT NULL,
    "status" "ingestion_status" NOT NULL DEFAULT 'pending',
    "error" TEXT,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "claim" TEXT,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "passage_count" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "knowledge_files_pkey" PRIMARY KEY ("knowledge_id","file_id")
);

-- CreateTable
CREATE TABLE "passages" (
    "id" BIGSERIAL NOT NULL,
    "knowledge_id" TEXT NOT NULL,
    "file_id" TEXT NOT NULL,
    "start" INTEGER NOT NULL,
    "text" TEXT NOT NULL,
    "terms" tsvector NOT NULL,

    CONSTRAINT "passages_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "memories" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "type" "memory_type" NOT NULL,
    "path" TEXT,
    "content" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "memories_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "notes" (
    "id" TEXT NOT NULL,
    "user_id" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "data" JSONB NOT NULL,
    "meta" JSONB NOT NULL,
    "grants" JSONB NOT NULL,
    "search_text" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "notes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "file_parts" (
    "file_id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "file_parts_pkey" PRIMARY KEY ("file_id","position")
);

-- CreateTable
CREATE TABLE "imported" (
    "kind" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "target_id" TEXT NOT NULL,
    "sent" TEXT NOT NULL,
    "stored" TEXT NOT NULL,

    CONSTRAINT "imported_pkey" PRIMARY KEY ("kind","id")
);

-- CreateIndex
CREATE INDEX "audit_records_open_on_idx" ON "audit_records"("open_on");

-- CreateIndex
CREATE UNIQUE INDEX "audit_chain_sequence_key" ON "audit_chain"("sequence");

-- CreateIndex
CREATE INDEX "audit_chain_turn_id_idx" ON "audit_chain"("turn_id");

-- CreateIndex
CREATE INDEX "audit_chain_plugin_id_id_idx" ON "audit_chain"("plugin_id", "id");

-- CreateIndex
CREATE INDEX "audit_chain_action_id_idx" ON "audit_chain"("action", "id");

-- CreateIndex
CREATE INDEX "audit_chain_outcome_id_idx" ON "audit_chain"("outcome", "id");

-- CreateIndex
CREATE UNIQUE INDEX "users_email_key" ON "users"("email");

-- CreateIndex
CREATE UNIQUE INDEX "users_issuer_subject_key" ON "users"("issuer", "subject");

-- CreateIndex
CREATE INDEX "sessions_user_id_idx" ON "sessions"("user_id");

-- CreateIndex
CREATE UNIQUE INDEX "api_keys_token_hash_key" ON "api_keys"("token_hash");

-- CreateIndex
CREATE INDEX "api_keys_user_id_idx" ON "api_keys"("user_id");

-- CreateIndex
CREATE INDEX "group_members_user_id_idx" ON "group_members"("user_id");

-- CreateIndex
CREATE INDEX "plugin_versions_hash_idx" ON "plugin_versions"("hash");

-- CreateIndex
CREATE INDEX "plugin_versions_kind_plugin_id_idx" ON "plugin_versions"("kind", "plugin_id");

-- CreateIndex
CREATE INDEX "submissions_kind_plugin_id_idx" ON "submissions"("kind", "plugin_id");

-- CreateIndex
CREATE INDEX "builds_kind_plugin_id_idx" ON "builds"("kind", "plugin_id");

-- CreateIndex
CREATE INDEX "jobs_name_due_at_idx" ON "jobs"("name", "due_at");

-- CreateIndex
CREATE INDEX "plugin_logs_kind_plugin_id_id_idx" ON "plugin_logs"("kind", "plugin_id", "id");

-- CreateIndex
CREATE INDEX "plugin_logs_exported_yet_id_idx" ON "plugin_logs"("exported_yet", "id");

-- CreateIndex
CREATE INDEX "user_valves_kind_plugin_id_idx" ON "user_valves"("kind", "plugin_id");

-- CreateIndex
CREATE INDEX "tool_listings_user_id_idx" ON "tool_listings"("user_id");

-- CreateIndex
CREATE INDEX "chats_user_id_updated_at_idx" ON "chats"("user_id", "updated_at");

-- CreateIndex
CREATE INDEX "chat_files_file_id_idx" ON "chat_files"("file_id");

-- CreateIndex
CREATE INDEX "files_user_id_created_at_idx" ON "files"("user_id", "created_at");

-- CreateIndex
CREATE INDEX "knowledge_files_file_id_idx" ON "knowledge_files"("file_id");

-- CreateIndex
CREATE INDEX "knowledge_files_status_due_at_idx" ON "knowledge_files"("status", "due_at");

-- CreateIndex
CREATE INDEX "passages_file_id_knowledge_id_idx" ON "passages"("file_id", "knowledge_id");

-- CreateIndex
CREATE INDEX "passages_terms_idx" ON "passages" USING GIN ("terms");

-- CreateIndex
CREATE INDEX "memories_user_id_idx" ON "memories"("user_id");

-- CreateIndex
CREATE INDEX "notes_user_id_idx" ON "notes"("user_id");

-- CreateIndex
CREATE INDEX "notes_grants_idx" ON "notes" USING GIN ("grants" jsonb_path_ops);

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "provider_tokens" ADD CONSTRAINT "provider_tokens_session_hash_fkey" FOREIGN KEY ("session_hash") REFERENCES "sessions"("token_hash") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "group_members" ADD CONSTRAINT "group_members_group_id_fkey" FOREIGN KEY ("group_id") REFERENCES "groups"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "group_members" ADD CONSTRAINT "group_members_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "plugins" ADD CONSTRAINT "plugins_version_id_fkey" FOREIGN KEY ("version_id") REFERENCES "plugin_versions"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "plugin_versions" ADD CONSTRAINT "plugin_versions_lock_hash_fkey" FOREIGN KEY ("lock_hash") REFERENCES "locks"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "submissions" ADD CONSTRAINT "submissions_version_id_fkey" FOREIGN KEY ("version_id") REFERENCES "plugin_versions"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "submissions" ADD CONSTRAINT "submissions_kind_plugin_id_fkey" FOREIGN KEY ("kind", "plugin_id") REFERENCES "plugins"("kind", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "builds" ADD CONSTRAINT "builds_lock_hash_fkey" FOREIGN KEY ("lock_hash") REFERENCES "locks"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "plugin_logs" ADD CONSTRAINT "plugin_logs_kind_plugin_id_fkey" FOREIGN KEY ("kind", "plugin_id") REFERENCES "plugins"("kind", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "user_valves" ADD CONSTRAINT "user_valves_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "user_valves" ADD CONSTRAINT "user_valves_kind_plugin_id_fkey" FOREIGN KEY ("kind", "plugin_id") REFERENCES "plugins"("kind", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tool_listings" ADD CONSTRAINT "tool_listings_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tool_server_tokens" ADD CONSTRAINT "tool_server_tokens_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "chats" ADD CONSTRAINT "chats_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "chat_messages" ADD CONSTRAINT "chat_messages_chat_id_fkey" FOREIGN KEY ("chat_id") REFERENCES "chats"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "chat_files" ADD CONSTRAINT "chat_files_chat_id_fkey" FOREIGN KEY ("chat_id") REFERENCES "chats"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "chat_files" ADD CONSTRAINT "chat_files_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "files" ADD CONSTRAINT "files_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "knowledge_files" ADD CONSTRAINT "knowledge_files_knowledge_id_fkey" FOREIGN KEY ("knowledge_id") REFERENCES "knowledge_bases"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "knowledge_files" ADD CONSTRAINT "knowledge_files_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "passages" ADD CONSTRAINT "passages_knowledge_id_file_id_fkey" FOREIGN KEY ("knowledge_id", "file_id") REFERENCES "knowledge_files"("knowledge_id", "file_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memories" ADD CONSTRAINT "memories_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "notes" ADD CONSTRAINT "notes_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_parts" ADD CONSTRAINT "file_parts_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- API replicas cache what a turn reads, and check the epoch when they commit the turn's intent.
INSERT INTO "epoch" ("id", "value") VALUES (1, 0);

-- It is raised before the statement, so that every change locks the epoch first. Changes therefore
-- take turns, and cannot deadlock one another.
CREATE FUNCTION "raise_epoch"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE "epoch" SET "value" = "value" + 1 WHERE "id" = 1;
    RETURN NULL;
END;
$$;

CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "users"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "groups"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "group_members"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "configuration"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "models"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "plugins"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON "user_valves"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();

-- A check that finds the same tools leaves the epoch alone, and so does the renewal of a token.
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR UPDATE OF "hash" OR DELETE OR TRUNCATE ON "tool_listings"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE INSERT OR DELETE OR TRUNCATE ON "tool_server_tokens"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();

-- Nobody can have cached a new credential, so signing in leaves the epoch alone.
CREATE TRIGGER "raise_epoch" BEFORE UPDATE OR DELETE OR TRUNCATE ON "sessions"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();
CREATE TRIGGER "raise_epoch" BEFORE UPDATE OR DELETE OR TRUNCATE ON "api_keys"
    FOR EACH STATEMENT EXECUTE FUNCTION "raise_epoch"();

CREATE FUNCTION "refuse_change"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'Rows of % are immutable', TG_TABLE_NAME;
END;
$$;

CREATE TRIGGER "refuse_change" BEFORE UPDATE OR DELETE OR TRUNCATE ON "plugin_versions"
    FOR EACH STATEMENT EXECUTE FUNCTION "refuse_change"();
CREATE TRIGGER "refuse_change" BEFORE UPDATE OR DELETE OR TRUNCATE ON "locks"
    FOR EACH STATEMENT EXECUTE FUNCTION "refuse_change"();

ALTER TABLE "plugins" ADD CONSTRAINT "active_only_if_allowed"
    CHECK (NOT "is_active" OR ("is_approved" AND NOT "is_killed"));

-- What is edited out of a file's text can no longer be found, by whichever route it was edited.
CREATE FUNCTION "ingest_again"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE "knowledge_files" SET "status" = 'pending', "error" = NULL, "attempts" = 0,
        "claim" = NULL, "due_at" = date_trunc('milliseconds', now()), "passage_count" = 0
    WHERE "file_id" = NEW."id";
    DELETE FROM "passages" WHERE "file_id" = NEW."id";
    RETURN NULL;
END;
$$;

CREATE TRIGGER "ingest_again" AFTER UPDATE OF "text" ON "files"
    FOR EACH ROW WHEN (OLD."text" IS DISTINCT FROM NEW."text") EXECUTE FUNCTION "ingest_again"();

CREATE FUNCTION "weigh_message"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW."size" = octet_length((to_jsonb(NEW) - 'size')::text);
    RETURN NEW;
END;
$$;

CREATE TRIGGER "weigh_message" BEFORE INSERT OR UPDATE ON "chat_messages"
    FOR EACH ROW EXECUTE FUNCTION "weigh_message"();

CREATE INDEX "chat_messages_unfinished_idx" ON "chat_messages" ("chat_id") WHERE "turn_id" IS NOT NULL;

INSERT INTO "audit_export" ("id") VALUES (1);

CREATE INDEX "audit_chain_user_idx" ON "audit_chain" (("actor"->>'id'), "id");
CREATE INDEX "audit_chain_email_idx" ON "audit_chain" (("actor"->>'email'), "id");

CREATE VIEW "audit_log" AS
    SELECT "id", "time", "action", "actor", "plugin_id", "plugin_version", "hook", "turn_id",
        "trace_id", "outcome", "duration_ms", "detail", "sequence", "digest"
    FROM "audit_chain"
    UNION ALL
    SELECT "id", "time", "action", "actor", "plugin_id", "plugin_version", "hook", "turn_id",
        "trace_id", "outcome", "duration_ms", "detail", NULL::bigint, NULL::bytea
    FROM "audit_records";
