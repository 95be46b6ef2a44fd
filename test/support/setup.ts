// The machine's own git config, tokens and settings must not decide a test.
process.env.GIT_CONFIG_GLOBAL = '/dev/null';
process.env.GIT_CONFIG_NOSYSTEM = '1';
for (const name of [
  'GITHUB_TOKEN',
  'BASE_BRANCH',
  'COMPLEXITY_THRESHOLD',
  'NIGHTMEND_HOME',
  'MCP_ENDPOINT',
  'NIGHTMEND_MCP_TOKEN',
  'WEBHOOK_SECRET',
  'SSH_AUTH_SOCK',
])
  delete process.env[name];
