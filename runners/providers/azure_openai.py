"""`azure-openai`: the Responses API of an Azure OpenAI resource. A model's name is its deployment's name."""

import os

import openai

from chartfleet.contracts.errors import BadInput
from runners.core.model import ModelRequest
from runners.providers.connections import address, client_options, secret
from runners.providers.openai_responses import ResponsesProvider
from settings.environment import Settings


class AzureProvider(ResponsesProvider):
    name = "azure-openai"
    key_variable = "AZURE_OPENAI_API_KEY"
    address_variable = "AZURE_OPENAI_ENDPOINT"

    def __init__(self, settings: Settings) -> None:
        endpoint = address(self.address_variable)
        key, token = secret(self.key_variable), secret("AZURE_OPENAI_AD_TOKEN")
        if not endpoint or not (key or token):
            raise BadInput(
                "The azure-openai provider needs AZURE_OPENAI_ENDPOINT, and AZURE_OPENAI_API_KEY or "
                "AZURE_OPENAI_AD_TOKEN. Set them where the workers run."
            )
        resource = endpoint.rstrip("/").removesuffix("/v1").removesuffix("/openai")
        version = os.environ.get("OPENAI_API_VERSION") or "v1"
        client = openai.AzureOpenAI(
            base_url=f"{resource}/openai/v1" if version in ("v1", "preview") else f"{resource}/openai",
            api_version=version,
            **({"azure_ad_token": token} if token else {"api_key": key}) | client_options(),
        )
        super().__init__(settings, client)

    def marks_prefix(self, request: ModelRequest) -> bool:
        # Any model can stand behind a deployment's name, and older ones refuse the mark.
        return False
