"""With `user_data`, the notes that the user may read."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record, with_id
from open_webui._standin.unsupported import Table


class NoteForm(Record):
    title: str | None = None
    data: dict[str, Any] | None = None
    meta: dict[str, Any] | None = None


NoteUpdateForm = NoteForm


class NoteModel(Record):
    id: str
    write_access: bool = False


class NoteTable(Table):
    @awaitable_or_not
    def get_notes_by_user_id(self, user_id: str, permission: str = "read") -> list[NoteModel]:
        notes = NoteModel.all(platform.call("notes.list", user_id=user_id))
        return [note for note in notes if permission == "read" or note.write_access]

    @awaitable_or_not
    def get_note_by_id(self, id: str) -> Any:
        return with_id(NoteModel.all(platform.call("notes.list", id=id)), id) if id else None

    @awaitable_or_not
    def insert_new_note(self, user_id: Any, form_data: Any) -> NoteModel:
        """Earlier versions take the form first."""
        if isinstance(user_id, NoteForm):
            user_id, form_data = form_data, user_id
        note = form_data.model_dump()
        return NoteModel(**platform.call("notes.save", user_id=user_id, note=note))

    @awaitable_or_not
    def update_note_by_id(self, id: str, form_data: NoteForm) -> NoteModel:
        return NoteModel(**platform.call("notes.save", id=id, note=form_data.model_dump()))

    @awaitable_or_not
    def delete_note_by_id(self, id: str) -> Any:
        return platform.call("notes.delete", id=id)


Notes = NoteTable()
