"""With `user_data`, the knowledge bases that the user may read."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record, with_id
from open_webui._standin.unsupported import Table
from open_webui.models.files import FileModel, Files


class KnowledgeForm(Record):
    name: str
    description: str = ""


class KnowledgeModel(Record):
    id: str
    write_access: bool = False


KnowledgeUserModel = KnowledgeResponse = KnowledgeModel


def _listed(permission: str = "read", **which: object) -> list[KnowledgeModel]:
    bases = KnowledgeModel.all(platform.call("knowledge.list", **which))
    return [base for base in bases if permission == "read" or base.write_access]


class KnowledgeTable(Table):
    """Whatever `user_id` says, the user is the one whose turn it is."""

    @awaitable_or_not
    def get_knowledge_bases(self, skip: int = 0, limit: int | None = None) -> list[KnowledgeModel]:
        return _listed(everyones=True)[skip:][:limit]

    @awaitable_or_not
    def get_knowledge_bases_by_user_id(
        self, user_id: str, permission: str = "write"
    ) -> list[KnowledgeModel]:
        return _listed(permission)

    @awaitable_or_not
    def get_knowledge_by_id(self, id: str) -> Any:
        return with_id(_listed(id=id), id) if id else None

    @awaitable_or_not
    def check_access_by_user_id(self, id: str, user_id: str, permission: str = "write") -> bool:
        return bool(id and _listed(permission, id=id))

    @awaitable_or_not
    def get_file_metadatas_by_id(self, knowledge_id: str) -> list[FileModel]:
        return FileModel.all(platform.call("knowledge.files", id=knowledge_id))

    @awaitable_or_not
    def get_files_by_id(self, knowledge_id: str) -> Any:
        listed = self.get_file_metadatas_by_id(knowledge_id)
        return Files.get_files_by_ids([file.id for file in listed])

    @awaitable_or_not
    def insert_new_knowledge(self, user_id: str, form_data: KnowledgeForm) -> KnowledgeModel:
        form = {"name": form_data.name, "description": form_data.description}
        return KnowledgeModel(**platform.call("knowledge.create", **form))

    @awaitable_or_not
    def add_file_to_knowledge_by_id(
        self, knowledge_id: str, file_id: str, user_id: str | None = None
    ) -> Any:
        return platform.call("knowledge.addFile", id=knowledge_id, file_id=file_id)


Knowledges = KnowledgeTable()
