"""The application, and the names under which plugins have found a model call here."""

from open_webui.utils.chat import generate_chat_completion
from penstock_host.calls.http_request import APP

app = APP
chat_completion = generate_chat_completions = generate_chat_completion
