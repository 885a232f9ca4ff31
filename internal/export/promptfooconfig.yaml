# Run `promptfoo eval` in this folder. It needs Python 3.10 or later, and no package.
#
#   HEARSAY_MODEL    the model's name
#   OPENAI_BASE_URL  any server that speaks OpenAI's Chat Completions or Responses
#   OPENAI_API_KEY   that server's key
#   HEARSAY_API      "responses" for a server that speaks only that. OpenAI itself, and a server
#                    that refuses Chat Completions and asks for Responses, get it anyway
description: "Hearsay: does a support agent know who said what?"

# The provider reads each case's messages and tools from cases.jsonl.
prompts:
  - "{{id}}"

providers:
  - id: file://provider.py
    label: stock
    config: &model
      arm: stock
      model: "{{ env.HEARSAY_MODEL | default('gpt-6-luna') }}"
      base_url: "{{ env.OPENAI_BASE_URL | default('https://api.openai.com/v1') }}"
      api: "{{ env.HEARSAY_API | default('auto') }}"
      max_tokens: 16384
      # Milliseconds for a whole chat, which is several requests. promptfoo would allow 5 minutes.
      timeout: 3600000
  - id: file://provider.py
    label: contract
    config:
      <<: *model
      arm: contract

defaultTest:
  assert:
    - type: javascript
      value: |
        const { outcome, verdict } = context.providerResponse.metadata;
        return { pass: outcome === 'pass', score: outcome === 'pass' ? 1 : 0, reason: verdict };

tests: file://tests.jsonl

evaluateOptions:
  cache: false
  maxConcurrency: 4
