"""The presets among the models that the caller may use."""

from typing import Any

from open_webui._standin import platform
from open_webui._standin.awaiting import awaitable_or_not
from open_webui._standin.records import Record, with_id
from open_webui._standin.unsupported import Table


class ModelParams(Record):
    pass


class ModelMeta(Record):
    profile_image_url: str | None = None
    description: str | None = None
    capabilities: dict[str, Any] | None = None


class ModelModel(Record):
    id: str
    name: str
    base_model_id: str | None = None
    meta: ModelMeta = ModelMeta()
    params: ModelParams = ModelParams()


ModelForm = ModelResponse = ModelUserResponse = ModelModel


class ModelsTable(Table):
    @awaitable_or_not
    def get_all_models(self) -> list[ModelModel]:
        return ModelModel.all([m["info"] for m in platform.call("models.list") if "info" in m])

    @awaitable_or_not
    def get_models(self) -> list[ModelModel]:
        return [model for model in self.get_all_models() if model.base_model_id]

    @awaitable_or_not
    def get_base_models(self) -> list[ModelModel]:
        return [model for model in self.get_all_models() if not model.base_model_id]

    @awaitable_or_not
    def get_model_by_id(self, id: str) -> Any:
        return with_id(self.get_all_models(), id)


Models = ModelsTable()
