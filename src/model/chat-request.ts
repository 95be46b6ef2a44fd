import type OpenAI from 'openai';

export type ChatRequest = Pick<
  OpenAI.ChatCompletionCreateParamsNonStreaming,
  'messages' | 'tools' | 'response_format' | 'max_tokens' | 'temperature'
>;
