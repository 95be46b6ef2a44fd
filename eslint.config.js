import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

// A folder of src/ imports only from the folders after it.
const LAYERS = [
  'cli',
  'doctor',
  'eval',
  'schedule',
  'review',
  'editor',
  'night',
  'draft',
  'engine',
  'setup',
  'agent',
  'mcp',
  'proposals',
  'recipes',
  'workspace',
  'judge',
  'kinds',
  'changes',
  'evidence',
  'project',
  'search',
  'sources',
  'compiler',
  'model',
  'forge',
  'git',
  'report',
  'config',
  'syntax',
  'frameworks',
  'result',
  'system',
];

const importOrder = LAYERS.slice(1).map((layer, index) => ({
  files: [`src/${layer}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${LAYERS.slice(0, index + 1).join('|')})/`,
            message: `src/${layer} may import only from the folders listed after it in eslint.config.js.`,
          },
        ],
      },
    ],
  },
}));

export default [
  { ignores: ['dist', 'docs/sample'] },
  { languageOptions: { globals: globals.node } },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  ...ts.configs.recommended.map((config) => ({ ...config, files: ['**/*.ts'] })),
  {
    files: ['src/**/*.ts', 'jobs/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
    },
  },
  ...importOrder,
];
