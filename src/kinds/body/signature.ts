import type { TSESTree } from '@typescript-eslint/types';
import { refuse, type Refusal } from '../../result/reasons.js';
import { lastName, nodesIn, spanOf, type FunctionNode, type Node } from '../../syntax/ast.js';
import type { Change, Version } from '../../syntax/function-change.js';
import { isUnobservedCallback } from '../../syntax/handed-out.js';
import { variablesIn } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { surplus } from '../../system/lists.js';
import { checkHandedOut } from './handed-out.js';

function tight(source: Source, node: Node | undefined): string {
  return node ? source.slice(spanOf(node)).replace(/[\s,;]+/g, '') : '';
}

function typeOfParameter(source: Source, parameter: TSESTree.Parameter): string {
  // `constructor(private a)` declares a property, so its name is part of the type.
  if (parameter.type === 'TSParameterProperty') {
    const { range, parameter: inner } = parameter;
    const name = lastName(inner.type === 'AssignmentPattern' ? inner.left : inner);
    return `${source.text.slice(parameter.decorators.at(-1)?.range[1] ?? range[0], inner.range[0]).trimStart()}${name}${typeOfParameter(source, inner)}`;
  }
  const declared = parameter.type === 'AssignmentPattern' ? parameter.left : parameter;
  return `${declared.optional ? '?' : ''}${tight(source, declared.typeAnnotation)}`;
}

function arity({ params }: FunctionNode): string {
  const required = params.findIndex(({ type }) => type === 'AssignmentPattern' || type === 'RestElement');
  // `arguments` may become a rest parameter, which callers cannot tell.
  const named = params.filter(({ type }) => type !== 'RestElement').length;
  return `${required < 0 ? named : required} of ${named}`;
}

/** `named` is how many parameters the old version has. One more is the rest parameter for its `arguments`. */
function signatureOf({ source, fn }: Version, named: number): Record<string, string> {
  const { node } = fn;
  const types = [
    tight(source, node.typeParameters),
    ...node.params.slice(0, named).map((parameter) => typeOfParameter(source, parameter)),
    tight(source, node.returnType),
  ];
  return {
    name: `${fn.id} ${node.id?.name ?? fn.name}`,
    'number of parameters': arity(node),
    'declared types': types.filter(Boolean).join(),
    '`async`': String(node.async),
    '`*`': String(node.generator),
  };
}

export function checkSignature(change: Change): Refusal | undefined {
  const [had, has] = [change.before.fn.node.params.length, change.after.fn.node.params.length];
  const mayLose = has < had && isUnobservedCallback(change.before.fn.node);
  const length = mayLose ? has : had;
  const [was, is] = [signatureOf(change.before, length), signatureOf(change.after, length)];
  const part = Object.keys(was).find((key) => was[key] !== is[key] && !(mayLose && key === 'number of parameters'));
  if (part)
    return refuse(
      'unsafe-edit',
      `The edit changes the function's ${part}.`,
      "Keep the function's first line as it is, and change only its body.",
    );
  return checkHandedOut(change);
}

/** Types inside the body leave no trace at run time, so nothing else would notice the model losing one. */
export function checkInnerTypes({ before, after }: Change): Refusal | undefined {
  const kept = new Set(variablesIn(after.source, after.fn).map(({ name }) => name));
  const typesIn = ({ source, fn }: Version, except: Node[] = []): string[] =>
    nodesIn(fn.node)
      .filter((node) => !except.includes(node))
      .filter(({ type }) => type === 'TSTypeAnnotation' || type === 'TSTypeParameterInstantiation')
      .map((node) => tight(source, node));
  const unread = variablesIn(before.source, before.fn)
    .filter(({ name, references }) => !kept.has(name) && !references.some((use) => use.isRead()))
    .flatMap(({ defs: [def] }) =>
      (def?.type === 'Variable' || def?.type === 'CatchClause' || def?.type === 'Parameter') && def.name.typeAnnotation
        ? nodesIn(def.name)
        : [],
    );
  // A variable that nothing reads takes its type with it when it is deleted.
  const [lost] = surplus(typesIn(before, unread), typesIn(after));
  return lost
    ? refuse('unsafe-edit', `The edit changes a declared type (${lost}).`, 'Keep every type annotation as it is.')
    : undefined;
}
