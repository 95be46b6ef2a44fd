import { createRepo, linkPackages } from './repo.js';

export async function createTypedRepo(rules, files, config = {}) {
  const levels = Object.fromEntries(
    rules.map((rule) => [
      /^(curly|eqeqeq|sort-imports|prefer-const)$/.test(rule) ? rule : `@typescript-eslint/${rule}`,
      rule === 'sort-imports' ? ['error', { ignoreDeclarationSort: true }] : 'error',
    ]),
  );
  const typed = rules.some((rule) => rule.startsWith('no-unsafe'));
  const repo = await createRepo(
    {
      'eslint.config.mjs': `import ts from 'typescript-eslint';
export default [ts.configs.base, { files: ['**/*.ts'], languageOptions: { parserOptions: { projectService: ${typed} } }, rules: ${JSON.stringify(levels)} }];\n`,
      'tsconfig.json': { compilerOptions: { strict: true, module: 'preserve', lib: ['es2022'], types: [] } },
      ...files,
    },
    { config: { checks: [], ...config } },
  );
  for (const dir of [repo.dir, repo.desk]) linkPackages({ dir }, 'typescript-eslint');
  return repo;
}
