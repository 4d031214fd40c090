"""The providers that set-up offers. Any other litellm name works in the configuration file."""

from dataclasses import dataclass

PASTE = "paste"


@dataclass(frozen=True)
class Provider:
    id: str
    prefix: str
    suggested: str = ""
    # Empty where litellm's own default is the right address.
    api_base: str = ""
    key_variable: str = ""
    key_page: str = ""


PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider(
            "deepseek", "deepseek", "deepseek-v4-flash", "", "DEEPSEEK_API_KEY", "platform.deepseek.com"
        ),
        Provider(
            "qwen",
            "dashscope",
            "qwen-plus",
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            "DASHSCOPE_API_KEY",
            "bailian.console.aliyun.com",
        ),
        Provider(
            "kimi",
            "moonshot",
            "kimi-k2.6",
            "https://api.moonshot.cn/v1",
            "MOONSHOT_API_KEY",
            "platform.moonshot.cn",
        ),
        Provider(
            "glm", "zai", "glm-4.7", "https://open.bigmodel.cn/api/paas/v4", "ZAI_API_KEY", "open.bigmodel.cn"
        ),
        Provider(PASTE, PASTE),
        Provider("openai", "openai", "gpt-5.4-mini", "", "OPENAI_API_KEY", "platform.openai.com"),
        Provider(
            "anthropic", "anthropic", "claude-sonnet-5", "", "ANTHROPIC_API_KEY", "console.anthropic.com"
        ),
        Provider("gemini", "gemini", "gemini-flash-latest", "", "GEMINI_API_KEY", "aistudio.google.com"),
        Provider(
            "openrouter",
            "openrouter",
            "deepseek/deepseek-v4-flash",
            "",
            "OPENROUTER_API_KEY",
            "openrouter.ai",
        ),
        Provider("ollama", "ollama_chat", "qwen3", "http://localhost:11434"),
        Provider("compatible", "openai"),
    )
}


def provider_of(model: str, api_base: str) -> Provider | None:
    prefix = model.partition("/")[0]
    if prefix == "openai" and api_base:
        return PROVIDERS["compatible"]
    return next((provider for provider in PROVIDERS.values() if provider.prefix == prefix), None)
