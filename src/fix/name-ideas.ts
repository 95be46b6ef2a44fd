import type { Variable } from '@typescript-eslint/scope-manager';
import { lastName, type Node } from '../lint/ast.js';
import type { Source } from '../lint/source.js';
import { problemWithName, usesSnakeCase } from './names.js';
import type { Naming } from './naming.js';
import { isInLoop } from './recipes/site.js';
import { isWord, participleOf, wordsIn } from './words.js';

const MOST_IDEAS = 2;
/** Their participles say nothing about the result. */
const VAGUE_VERBS =
  /^(get|set|call|apply|create|make|use|do|to|as|is|all|max|min|object|string|number|array|value|default|key)s?$/;
const ITERATES = /^(map|flatMap|filter|forEach|some|every|find\w*)$/;

/** `trimmed`, for a value that comes from `trim()`. */
function participleFor(value: Node | null | undefined): string | undefined {
  const [verb] = value?.type === 'CallExpression' ? wordsIn(lastName(value.callee) ?? '') : [];
  return verb && verb.length > 2 && !VAGUE_VERBS.test(verb) ? participleOf(verb) : undefined;
}

/** Words that say how the copy of a parameter differs from it. */
function forCopy({ references, scope }: Variable, name: string): (string | undefined)[] {
  const writes = references.filter((use) => use.isWrite() && !use.init);
  const [first] = writes;
  const assignment = first?.identifier.parent;
  const repeats = writes.some(
    ({ identifier, from }) => isInLoop(identifier) || from.variableScope !== scope.variableScope,
  );
  const shrinks = writes.some(
    ({ identifier: { parent }, writeExpr }) =>
      ('operator' in parent && /^-[-=]$/.test(parent.operator)) ||
      (writeExpr?.type === 'CallExpression' && /^(slice|substr)/.test(lastName(writeExpr.callee) ?? '')),
  );
  if (repeats) return [shrinks ? `remaining ${name}` : undefined, `current ${name}`];
  if (
    assignment?.type === 'UpdateExpression' ||
    (assignment?.type === 'AssignmentExpression' && !/^(=|\|\|=|\?\?=)$/.test(assignment.operator))
  )
    return [`updated ${name}`, `adjusted ${name}`];
  const participles = new Set(writes.map(({ writeExpr }) => participleFor(writeExpr)));
  const [participle] = participles;
  const converts = writes.every(({ writeExpr }) => writeExpr?.type === 'CallExpression');
  return [
    participles.size === 1 && participle ? `${participle} ${name}` : undefined,
    `${converts ? 'normalized' : 'effective'} ${name}`,
    `resolved ${name}`,
  ];
}

/** Words that tell a variable from the one that it shadows. */
function forRename({ defs: [definition], references }: Variable, name: string): (string | undefined)[] {
  const call = definition?.type === 'Parameter' ? definition.node.parent : undefined;
  const callee = call?.type === 'CallExpression' && call.callee.type === 'MemberExpression' ? call.callee : undefined;
  const method = (callee && lastName(callee)) ?? '';
  if (definition?.type === 'CatchClause' || method === 'catch') return [`caught ${name}`, `inner ${name}`];
  if (method === 'then') return [name.length > 2 ? `resolved ${name}` : 'resolved value', 'resolved'];
  if (
    ITERATES.test(method) &&
    definition?.node.type.includes('Function') &&
    (definition.node as { params: Node[] }).params[0] === definition.name
  ) {
    const list = wordsIn(lastName(callee!.object) ?? '');
    const one = list
      .at(-1)
      ?.replace(/ies$/, 'y')
      .replace(/(?<!s)s$/, '');
    const singular =
      one && one !== list.at(-1) && isWord(one) && !name.endsWith('s')
        ? [...list.slice(0, -1), one].join(' ')
        : undefined;
    return [singular, `current ${name}`, `other ${name}`];
  }
  if (definition?.type === 'Parameter') return [`given ${name}`, `${name} value`];
  const isReturned = references.some(({ identifier }) => identifier.parent.type === 'ReturnStatement');
  const participle = definition?.type === 'Variable' ? participleFor(definition.node.init) : undefined;
  return [
    ...(isReturned ? ['result', 'output'] : []),
    participle && `${participle} ${name}`,
    `inner ${name}`,
    `current ${name}`,
  ];
}

/** Usable names that the code itself suggests. The model may take one, or choose a better. */
export function nameIdeas(source: Source, { tool, variable, fn }: Naming): string[] {
  const name = wordsIn(variable.name).join(' ');
  const snake = usesSnakeCase(source);
  const spell = (phrase: string): string =>
    snake
      ? phrase.replaceAll(' ', '_')
      : phrase.replace(/^\p{Lu}/u.test(variable.name) ? /(?:^| )(.)/g : / (.)/g, (_, letter: string) =>
          letter.toUpperCase(),
        );
  const phrases = (tool === 'copy_parameter' ? forCopy : forRename)(variable, name).filter(
    (phrase) => phrase !== undefined,
  );
  return [...new Set(phrases.map(spell))]
    .filter((idea) => !problemWithName(source, fn, variable.name, idea))
    .slice(0, MOST_IDEAS);
}
