"""The providers that set-up offers. Any other litellm name works in the configuration file."""

from dataclasses import dataclass

PASTE = "paste"
# When the models below were last checked against the providers' own lists.
PRESETS_DATE = "2027-01-02"


@dataclass(frozen=True)
class Provider:
    id: str
    prefix: str
    # Offered when the provider cannot be asked. The first is suggested.
    presets: tuple[str, ...] = ()
    # What set-up fills in. Empty where `usual_base` is the right address.
    api_base: str = ""
    key_variable: str = ""
    key_page: str = ""
    # Where a connection with no address goes.
    usual_base: str = ""
    # It speaks OpenAI's protocol.
    openai: bool = True

    @property
    def suggested(self) -> str:
        return self.presets[0] if self.presets else ""


_QWEN = "https://dashscope.aliyuncs.com/compatible-mode/v1"
PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider(
            "deepseek",
            "deepseek",
            ("deepseek-flash", "deepseek-v4-pro"),
            key_variable="DEEPSEEK_API_KEY",
            key_page="platform.deepseek.com",
            usual_base="https://api.deepseek.com",
        ),
        Provider(
            "qwen",
            "dashscope",
            ("qwen-plus", "qwen-flash", "qwen3.7-plus", "qwen3.8-flash", "qwen4-max"),
            api_base=_QWEN,
            key_variable="DASHSCOPE_API_KEY",
            key_page="bailian.console.aliyun.com",
            usual_base=_QWEN,
        ),
        Provider(
            "kimi",
            "moonshot",
            ("kimi-k2.6", "kimi-k3", "kimi-k3.1-pro"),
            api_base="https://api.moonshot.cn/v1",
            key_variable="MOONSHOT_API_KEY",
            key_page="platform.moonshot.cn",
            usual_base="https://api.moonshot.ai/v1",
        ),
        Provider(
            "glm",
            "zai",
            ("glm-4.7", "glm-5.3-flash", "glm-5.3", "glm-5.4"),
            api_base="https://open.bigmodel.cn/api/paas/v4",
            key_variable="ZAI_API_KEY",
            key_page="open.bigmodel.cn",
            usual_base="https://api.z.ai/api/paas/v4",
        ),
        Provider(PASTE, PASTE, openai=False),
        Provider(
            "openai",
            "openai",
            ("gpt-5.4-mini", "gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol"),
            key_variable="OPENAI_API_KEY",
            key_page="platform.openai.com",
            usual_base="https://api.openai.com/v1",
        ),
        Provider(
            "anthropic",
            "anthropic",
            ("claude-sonnet-5", "claude-sonnet-5-5", "claude-haiku-5-5", "claude-opus-5-5"),
            key_variable="ANTHROPIC_API_KEY",
            key_page="console.anthropic.com",
            usual_base="https://api.anthropic.com",
            openai=False,
        ),
        Provider(
            "gemini",
            "gemini",
            ("gemini-flash-latest", "gemini-3.8-flash", "gemini-4-argon"),
            key_variable="GEMINI_API_KEY",
            key_page="aistudio.google.com",
            usual_base="https://generativelanguage.googleapis.com/v1beta",
            openai=False,
        ),
        Provider(
            "openrouter",
            "openrouter",
            ("deepseek/deepseek-v4-flash", "deepseek/deepseek-v4-pro"),
            key_variable="OPENROUTER_API_KEY",
            key_page="openrouter.ai",
            usual_base="https://openrouter.ai/api/v1",
        ),
        Provider(
            "ollama",
            "ollama_chat",
            ("qwen3",),
            api_base="http://localhost:11434",
            usual_base="http://localhost:11434",
            openai=False,
        ),
        Provider("compatible", "openai"),
    )
}
# The service behind each domain, for a connection set up as "any OpenAI-compatible address".
_HOSTS = {
    "deepseek.com": "deepseek",
    "aliyuncs.com": "qwen",
    "moonshot.cn": "kimi",
    "moonshot.ai": "kimi",
    "bigmodel.cn": "glm",
    "z.ai": "glm",
    "openai.com": "openai",
    "openrouter.ai": "openrouter",
    "siliconflow.cn": "siliconflow",
    "volces.com": "ark",
}


def provider_of(model: str, api_base: str) -> Provider | None:
    prefix = model.partition("/")[0]
    if prefix == "openai" and api_base:
        return PROVIDERS["compatible"]
    prefix = "ollama_chat" if prefix == "ollama" else prefix
    return next((provider for provider in PROVIDERS.values() if provider.prefix == prefix), None)


def service_of(model: str, api_base: str, host: str) -> str:
    """Who answers, which decides what its errors, parameters and prices mean. A relay is "compatible"."""
    provider = provider_of(model, api_base)
    if provider and provider.id != "compatible":
        return provider.id
    return next((name for domain, name in _HOSTS.items() if f".{host}".endswith(f".{domain}")), "compatible")
