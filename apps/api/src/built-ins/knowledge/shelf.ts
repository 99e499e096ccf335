import type { File } from '@penstock/db';
import type { SearchScope } from '@penstock/knowledge';
import { Fault } from '@penstock/protocol';

import { asMember, type Principal } from '../../access/index.ts';
import type { Files } from '../../files/index.ts';
import type { KnowledgeBases, KnowledgeFiles, Retrieval } from '../../knowledge/index.ts';
import type { KnowledgeReference } from '../../models/index.ts';
import type { Note, Notes } from '../../notes/index.ts';
import type { Call } from '../built-in-tool.ts';

export interface Library {
  bases: KnowledgeBases;
  entries: KnowledgeFiles;
  retrieval: Retrieval;
  notes: Notes;
  files: Files;
}

/**
 * What one call of a knowledge tool reaches: what is attached to the model or the chat, or else all
 * knowledge bases. Either way, only what the user may read at this moment.
 */
export class Shelf {
  private constructor(
    private readonly library: Library,
    readonly reader: Principal,
    readonly scope: SearchScope,
    readonly notes: Note[],
  ) {}

  static async of(library: Library, { caller, sessions }: Call): Promise<Shelf> {
    const attached = sessions.scope.knowledge;
    if (attached.length === 0) {
      // An administrator's questions do not draw on everybody's private documents.
      const reader = asMember(caller);
      return new Shelf(library, reader, await library.retrieval.scopeOf(reader), []);
    }
    const idsOf = (type: KnowledgeReference['type']): string[] =>
      attached.filter((one) => one.type === type).map(({ id }) => id);
    const [scope, { items: notes }] = await Promise.all([
      library.retrieval.scopeOf(caller, {
        knowledgeIds: idsOf('collection'),
        fileIds: idsOf('file'),
      }),
      library.notes.list(caller, { ids: idsOf('note') }),
    ]);
    if (scope.knowledgeIds.length + scope.files.length + notes.length === 0) {
      throw new Fault('forbidden', 'The user may read none of the attached knowledge.');
    }
    return new Shelf(library, caller, scope, notes);
  }

  /** Only these knowledge bases, each of which must be within reach. */
  narrowedTo(knowledgeIds: string[] = []): Shelf {
    if (knowledgeIds.length === 0) return this;
    const closed = knowledgeIds.find((id) => !this.scope.knowledgeIds.includes(id));
    if (closed !== undefined) throw outOfReach('knowledge base', closed);
    return new Shelf(this.library, this.reader, { knowledgeIds, files: [] }, []);
  }

  async file(id: string): Promise<File> {
    const { entries, files } = this.library;
    const { total } = await entries.list(this.reader, {
      scope: this.scope,
      fileIds: [id],
      take: 0,
    });
    const file = total > 0 ? await files.findShared(this.reader, id) : undefined;
    if (!file) throw outOfReach('file', id);
    return file;
  }

  note(id: string): Note {
    const note = this.notes.find((one) => one.id === id);
    if (!note) throw outOfReach('note', id);
    return note;
  }
}

function outOfReach(kind: string, id: string): Fault {
  return new Fault(
    'forbidden',
    `There is no ${kind} with the id "${id.slice(0, 100)}" within reach.`,
  );
}
