import { hasSandbox } from './sandbox.js';

const NEEDS = {
  GITEA_URL: 'the tests on a real Gitea',
  OLLAMA_URL: 'the tests on a real Ollama',
  GGUF_FILE: 'the tests with a real chat model, on Ollama and embedded',
  GITHUB_OPENAPI: "checking the GitHub stand-in against GitHub's OpenAPI description",
  SLOW_TESTS: 'the slow tests: more cases of each promise, PM2, other linters and package managers, installs',
};

export function teardown() {
  const missing = Object.entries(NEEDS).filter(([name]) => !process.env[name]);
  if (!hasSandbox) console.log('Skipped here: the tests of the sandbox (bubblewrap is missing).');
  if (missing.length > 0)
    console.log(
      `Skipped here; .ci/run sets these variables:\n${missing.map(([name, what]) => `  ${what} (${name} is not set)`).join('\n')}`,
    );
}
