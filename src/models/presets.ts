export interface Preset {
  id: string;
  label: string;
  /** Absent where the user has to give it. */
  baseUrl?: string;
  /** The same service in several places; a key works in only one of them. */
  regions?: { region: 'china' | 'singapore' | 'us' | 'international'; baseUrl: string }[];
  api?: 'responses' | 'anthropic';
  /** Where a key is made. A preset without this asks for a key only if its server does. */
  keyPage?: string;
}

export const PRESETS: readonly Preset[] = [
  {
    id: 'openai',
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    // Its newer models refuse tools together with reasoning on Chat Completions.
    api: 'responses',
    keyPage: 'https://platform.openai.com/api-keys',
  },
  {
    id: 'anthropic',
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    api: 'anthropic',
    keyPage: 'https://platform.claude.com/settings/keys',
  },
  {
    id: 'dashscope',
    label: 'Qwen (DashScope)',
    regions: [
      { region: 'china', baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1' },
      { region: 'singapore', baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1' },
      { region: 'us', baseUrl: 'https://dashscope-us.aliyuncs.com/compatible-mode/v1' },
    ],
    keyPage: 'https://www.alibabacloud.com/help/en/model-studio/get-api-key',
  },
  {
    id: 'deepseek',
    label: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    keyPage: 'https://platform.deepseek.com/api_keys',
  },
  {
    id: 'moonshot',
    label: 'Moonshot (Kimi)',
    regions: [
      { region: 'international', baseUrl: 'https://api.moonshot.ai/v1' },
      { region: 'china', baseUrl: 'https://api.moonshot.cn/v1' },
    ],
    keyPage: 'https://platform.moonshot.ai/console/api-keys',
  },
  {
    id: 'openrouter',
    label: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyPage: 'https://openrouter.ai/keys',
  },
  {
    id: 'gemini',
    label: 'Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyPage: 'https://aistudio.google.com/apikey',
  },
  { id: 'ollama', label: 'Ollama', baseUrl: 'http://localhost:11434/v1' },
  { id: 'lmstudio', label: 'LM Studio', baseUrl: 'http://localhost:1234/v1' },
  { id: 'vllm', label: 'vLLM', baseUrl: 'http://localhost:8000/v1' },
  { id: 'custom', label: 'Any URL' },
  { id: 'local', label: 'Run a local model' },
];
