import type { ChatRequest } from '@penstock/protocol';
import { type Filters, hasAttachment, withAttachments, withoutAttachments } from '@penstock/turn';

import { type Attachment, fileIdOf } from '../files/index.ts';
import type { PlannedFilter } from '../turns/planning/performers.ts';
import type { Sessions } from '../turns/running/sessions.ts';

/** A turn's files. The model reads their text, unless a plugin takes them over. */
export class AttachedFiles {
  private readonly ids: string[];
  private readonly handledByFilter: boolean;

  constructor(
    private readonly attachments: Attachment[],
    filters: PlannedFilter[],
  ) {
    this.ids = attachments.flatMap(({ content }) => content?.id ?? []);
    this.handledByFilter = filters.some(
      ({ plugin, hooks }) => plugin.description.fileHandler && hooks.includes('inlet'),
    );
  }

  /** The request as the inlets get it. */
  addTo(body: ChatRequest): ChatRequest {
    const texts = this.handledByFilter ? [] : this.attachments.flatMap((one) => one.content ?? []);
    return withAttachments({ ...body, files: this.attachments.map(({ entry }) => entry) }, texts);
  }

  /** The same filters, with the files that plugins have taken over left out of what follows. */
  around(filters: Filters, sessions: Sessions, handledByTool: () => boolean): Filters {
    return {
      get outlets() {
        return filters.outlets;
      },
      get stream() {
        return filters.stream;
      },
      onEvent: (listener) => filters.onEvent(listener),
      outlet: (transcript) => filters.outlet(transcript),
      inlet: async (request) => this.afterInlets(await filters.inlet(request), sessions),
      request: (request) =>
        filters.request(handledByTool() ? withoutAttachments(request, this.ids) : request),
    };
  }

  /** An inlet drops a file by taking it out of `body["files"]`, or out of `__files__`. */
  private afterInlets(request: ChatRequest, sessions: Sessions): ChatRequest {
    const listed = [request.files, sessions.context.metadata.files].map(
      (files) => new Set(Array.isArray(files) ? files.map(fileIdOf) : []),
    );
    const dropped = this.ids.filter((id) => listed.some((ids) => !ids.has(id)));
    const edited = this.attachments.filter(
      ({ content }) => content && !hasAttachment(request, content),
    );
    sessions.scope.withheldFileIds = [...sessions.scope.fileIds].filter(
      (id) =>
        this.handledByFilter ||
        listed.some((ids) => !ids.has(id)) ||
        edited.some(({ content }) => content!.id === id),
    );
    if (dropped.length === 0 && !this.handledByFilter) return request;
    const left = (request.files ?? []).filter((entry) => !dropped.includes(fileIdOf(entry)!));
    const files = this.handledByFilter ? [] : left;
    sessions.editMetadata({ set: { files }, unset: [] });
    return withoutAttachments({ ...request, files }, dropped);
  }
}
