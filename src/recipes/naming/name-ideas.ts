import type { Variable } from '@typescript-eslint/scope-manager';
import type { TSESTree } from '@typescript-eslint/types';
import { isFunction, lastName, nodesIn, type Node } from '../../syntax/ast.js';
import type { Source } from '../../syntax/source.js';
import { problemWithName, usesSnakeCase } from './names.js';
import type { Naming } from './naming.js';
import { isInLoop } from '../code-text.js';
import { inFull, isWord, participleOf, wordsIn } from './words.js';

const MAX_IDEAS = 2;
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

/** `list.map`, for a parameter of the callback in `list.map(…)`. */
function methodTaking({ defs: [definition] }: Variable): TSESTree.MemberExpression | undefined {
  const call = definition?.type === 'Parameter' ? definition.node.parent : undefined;
  return call?.type === 'CallExpression' && call.callee.type === 'MemberExpression' ? call.callee : undefined;
}

function isCaught(variable: Variable): boolean {
  const method = methodTaking(variable);
  return variable.defs[0]?.type === 'CatchClause' || (method !== undefined && lastName(method) === 'catch');
}

/** The list whose elements a callback's first parameter holds in turn. */
function listOf(variable: Variable): Node | undefined {
  const method = methodTaking(variable);
  const [definition] = variable.defs;
  const isFirst = isFunction(definition?.node) && definition.node.params[0] === definition.name;
  return method && isFirst && ITERATES.test(lastName(method) ?? '') ? method.object : undefined;
}

function singularOf(list: Node | undefined): string | undefined {
  const words = wordsIn((list && lastName(list)) ?? '');
  const last = words.pop();
  const one = last?.replace(/ies$/, 'y').replace(/(?<!s)s$/, '');
  return one && one !== last && isWord(one) ? [...words, one].join(' ') : undefined;
}

/** What a short name stands for, where its place or common use says so. */
function spellOut(variable: Variable): string | undefined {
  if (isCaught(variable)) return 'error';
  const isCounter = /^[ijk]$/.test(variable.name) && variable.defs[0]?.parent?.parent?.type === 'ForStatement';
  return isCounter ? 'index' : inFull(variable.name);
}

/** The type, class or property that a variable's declaration names. */
function originOf({ defs: [definition] }: Variable): Node | undefined {
  const type = definition?.name.type === 'Identifier' ? definition.name.typeAnnotation?.typeAnnotation : undefined;
  if (type?.type === 'TSTypeReference') return type.typeName;
  if (definition?.type !== 'Variable' || definition.node.id !== definition.name) return undefined;
  const { init } = definition.node;
  if (init?.type === 'NewExpression') return init.callee;
  return init?.type === 'MemberExpression' ? init : undefined;
}

/** Words for a variable whose name is too short, or banned. */
function forBetterName(variable: Variable): (string | undefined)[] {
  const origin = originOf(variable);
  const word = spellOut(variable);
  return [
    word,
    singularOf(listOf(variable)),
    origin && wordsIn(lastName(origin) ?? '').join(' '),
    word && isCaught(variable) ? `caught ${word}` : undefined,
  ];
}

/** Whose value it is: `node` for `node.range`, `const { range } = node` and `rangeOf(node)`. */
function ownerOf(value: Node | null | undefined, isDestructured = false): string | undefined {
  const given = value?.type === 'AwaitExpression' ? value.argument : value;
  const inner = given?.type === 'ChainExpression' ? given.expression : given;
  const callee = inner?.type === 'CallExpression' ? inner.callee : undefined;
  const argument = inner?.type === 'CallExpression' ? inner.arguments[0] : undefined;
  const member = [inner, callee].find((node) => node?.type === 'MemberExpression');
  const owner = [isDestructured ? inner : undefined, argument, member?.object].find(
    (node) => node && node.type !== 'Literal' && lastName(node),
  );
  return (owner && wordsIn(lastName(owner)!).join(' ')) ?? undefined;
}

/** `parse`, for the error of a `try` whose first call is `JSON.parse`. */
function failingVerb(variable: Variable): string | undefined {
  const clause = variable.defs[0]?.node;
  const attempt = clause?.type === 'CatchClause' ? clause.parent.block : methodTaking(variable)?.object;
  const call = attempt && nodesIn(attempt).find((node) => node.type === 'CallExpression');
  const [verb] = wordsIn((call && lastName(call.callee)) ?? '');
  return verb && verb.length > 2 && verb !== 'then' && !VAGUE_VERBS.test(verb) ? verb : undefined;
}

/** Words that tell a variable from the one that it shadows, by where its value comes from or what it is for. */
function forRename(variable: Variable, written: string): (string | undefined)[] {
  const {
    defs: [definition],
    references,
  } = variable;
  const name = spellOut(variable) ?? written;
  const after = (word: string | undefined): string | undefined =>
    word && !word.split(' ').includes(name) ? `${word} ${name}` : word;
  const method = methodTaking(variable);
  const loop = definition?.parent?.parent;
  const list = loop?.type === 'ForOfStatement' ? loop.right : listOf(variable);
  const origin = originOf(variable);
  const named = origin && wordsIn(lastName(origin) ?? '').join(' ');
  if (isCaught(variable)) return [after(failingVerb(variable)), `caught ${name}`];
  if (method && lastName(method) === 'then')
    return [name.length > 2 ? `resolved ${name}` : 'resolved value', 'resolved'];
  if (list) {
    const isSearch = method && /^(filter|some|find\w*)$/.test(lastName(method) ?? '');
    const singular = name.endsWith('s') ? undefined : singularOf(list);
    return [singular, named, after(ownerOf(list)), after(isSearch ? 'candidate' : 'listed'), `other ${name}`];
  }
  if (definition?.type === 'Parameter') {
    const { node } = definition;
    const holder = node.parent.type === 'VariableDeclarator' ? node.parent.id : 'id' in node && node.id;
    const [verb = ''] = wordsIn((holder && lastName(holder)) || '');
    const isAction = !VAGUE_VERBS.test(verb) && verb.length > 2 && participleOf(verb);
    return [named, name, isAction ? `${name} to ${verb}` : undefined, `given ${name}`];
  }
  const declarator = definition?.type === 'Variable' ? definition.node : undefined;
  const isReturned = references.some(({ identifier }) => identifier.parent.type === 'ReturnStatement');
  const isDestructured = declarator?.id.type === 'ObjectPattern';
  return [
    ...(isReturned ? ['result'] : []),
    named,
    isDestructured ? undefined : after(participleFor(declarator?.init)),
    after(ownerOf(declarator?.init, isDestructured)),
    ...(isReturned ? ['output'] : []),
  ];
}

/** Usable names that the code itself suggests. The model may take one, or choose a better. */
export function nameIdeas(source: Source, { tool, variable, fn, isUnwanted }: Naming): string[] {
  const name = wordsIn(variable.name).join(' ');
  const snake = usesSnakeCase(source);
  const spell = (phrase: string): string =>
    snake
      ? phrase.replaceAll(' ', '_')
      : phrase.replace(/^\p{Lu}/u.test(variable.name) ? /(?:^| )(.)/g : / (.)/g, (_, letter: string) =>
          letter.toUpperCase(),
        );
  const phrases = (tool === 'copy_parameter' ? forCopy : isUnwanted ? forBetterName : forRename)(variable, name).filter(
    (phrase) => phrase !== undefined,
  );
  return [...new Set(phrases.map(spell))]
    .filter((idea) => !problemWithName(source, fn, variable.name, idea))
    .slice(0, MAX_IDEAS);
}
