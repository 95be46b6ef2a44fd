import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import type { Clone } from '../../git/clone.js';
import type { Node } from '../../syntax/ast.js';
import { parseJson } from '../../system/json.js';

/** Whether the rule says `always`, and its value. The value is missing where only running the config would tell. */
export interface CommitRule {
  always: boolean;
  value?: unknown;
}

export interface Commitlint {
  file: string;
  /** The rules that are on, with those of the presets that nightmend knows. */
  rules: Record<string, CommitRule | undefined>;
}

const SCRIPTS = ['js', 'cjs', 'mjs', 'ts', 'cts', 'mts'];
const FILES = [
  'package.json',
  '.commitlintrc',
  ...['json', 'yaml', 'yml', ...SCRIPTS].map((extension) => `.commitlintrc.${extension}`),
  ...SCRIPTS.map((extension) => `commitlint.config.${extension}`),
];

const CONVENTIONAL = {
  'type-empty': [2, 'never'],
  'subject-case': [2, 'never', ['sentence-case']],
  'header-max-length': [2, 'always', 100],
  'body-max-line-length': [2, 'always', 100],
  'footer-max-line-length': [2, 'always', 100],
};
const PRESETS: [RegExp, Record<string, unknown[]>][] = [
  [/(nx|lerna|workspace|rush)-scopes/, { 'scope-enum': [2, 'always'] }],
  [
    /config-angular/,
    { ...CONVENTIONAL, 'header-max-length': [2, 'always', 72], 'type-enum': [2, 'always', ['refactor', 'style']] },
  ],
  [/config-conventional/, CONVENTIONAL],
  // A team's own preset is nearly always one of those, perhaps with a list of scopes.
  [/^/, { ...CONVENTIONAL, 'header-max-length': [2, 'always', 72], 'scope-enum': [2, 'always'] }],
];

const Config = z.object({
  extends: z
    .union([z.string().transform((name) => [name]), z.array(z.unknown())])
    .catch([])
    .default([]),
  rules: z.record(z.string(), z.unknown()).catch({}).default({}),
});

/** As much of an expression as can be told without running it. */
function valueOf(node: Node | null | undefined, constants: Map<string, Node | null>): unknown {
  const read = (inner: Node | null | undefined): unknown => valueOf(inner, constants);
  if (!node) return undefined;
  if (node.type === 'Literal') return node.value;
  if (node.type === 'TemplateLiteral') return node.expressions.length === 0 ? node.quasis[0]!.value.cooked : undefined;
  if (node.type === 'TSAsExpression' || node.type === 'TSSatisfiesExpression') return read(node.expression);
  if (node.type === 'ArrowFunctionExpression') return read(node.body);
  if (node.type === 'MemberExpression')
    return node.property.type === 'Identifier' && node.property.name === 'Disabled' ? 0 : undefined;
  if (node.type === 'CallExpression')
    return node.arguments[0]?.type === 'ObjectExpression' ? read(node.arguments[0]) : undefined;
  if (node.type === 'Identifier') {
    if (node.name === 'Infinity') return Infinity;
    return valueOf(constants.get(node.name), new Map([...constants].filter(([name]) => name !== node.name)));
  }
  if (node.type === 'ArrayExpression')
    return node.elements.flatMap((item) => (item?.type === 'SpreadElement' ? read(item.argument) : [read(item)]));
  if (node.type !== 'ObjectExpression') return undefined;
  return Object.fromEntries(
    node.properties.flatMap((entry) =>
      entry.type === 'SpreadElement'
        ? Object.entries(read(entry.argument) ?? {})
        : [[entry.key.type === 'Identifier' ? entry.key.name : String(read(entry.key)), read(entry.value)]],
    ),
  );
}

/** The config is the repo's code, and this process holds the token. So it is read, and never run. */
async function exportOf(file: string, text: string): Promise<unknown> {
  const { Source } = await import('../../syntax/source.js');
  const constants = new Map<string, Node | null>();
  let exported: Node | undefined;
  for (const outer of new Source(file, text).program.body) {
    const statement = outer.type === 'ExportNamedDeclaration' ? outer.declaration : outer;
    if (statement?.type === 'VariableDeclaration')
      for (const { id, init } of statement.declarations) if (id.type === 'Identifier') constants.set(id.name, init);
    if (statement?.type === 'ExportDefaultDeclaration') exported = statement.declaration;
    if (statement?.type === 'TSExportAssignment') exported = statement.expression;
    if (statement?.type === 'ExpressionStatement' && statement.expression.type === 'AssignmentExpression')
      exported = statement.expression.right;
  }
  return valueOf(exported, constants);
}

async function parseConfig(file: string, text: string): Promise<unknown> {
  if (file === 'package.json') return (parseJson(text) as { commitlint?: unknown } | undefined)?.commitlint;
  try {
    if (/\.[cm]?[jt]s$/.test(file)) return (await exportOf(file, text)) ?? { extends: ['unknown'] };
    return parseJson(text) ?? parseYaml(text, { logLevel: 'error' });
  } catch {
    // commitlint cannot load it either, so it holds nobody to anything.
    return undefined;
  }
}

/** The rules of one config file. Nothing, if it holds no config. */
export async function parseCommitlint(file: string, text: string): Promise<Commitlint | undefined> {
  const config = Config.safeParse(await parseConfig(file, text.replace(/^\uFEFF/, ''))).data;
  if (!config) return undefined;
  const presets = config.extends.map((name) => PRESETS.find(([pattern]) => pattern.test(String(name)))![1]);
  const rules = Object.entries<unknown>(Object.assign({}, ...presets, config.rules)).flatMap(([name, rule]) => {
    const [level, when, value] = Array.isArray(rule) ? rule : [];
    return level === 0 ? [] : [[name, { always: when !== 'never', value }] as const];
  });
  return { file, rules: Object.fromEntries(rules) };
}

export async function readCommitlint(clone: Clone, commit: string): Promise<Commitlint | undefined> {
  const entries = await clone.entries(commit);
  for (const file of FILES.filter((name) => entries.has(name))) {
    const config = await parseCommitlint(file, (await clone.read(commit, file)) ?? '');
    if (config) return config;
  }
  return undefined;
}
