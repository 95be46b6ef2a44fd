import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { OldestRuntime } from '../../project/oldest-runtime.js';
import { lacksAssumption, type Refusal } from '../../result/reasons.js';
import { lastName, nodesIn, type Node } from '../../syntax/ast.js';
import type { Change } from '../../syntax/function-change.js';

let knownYears: Map<string, number> | undefined;

/** The edition that brought each built-in name, as TypeScript's own declarations have it. `Object.` goes before that class's. */
function yearsOfBuiltIns(): Map<string, number> {
  if (knownYears) return knownYears;
  const folder = path.dirname(createRequire(import.meta.url).resolve('typescript'));
  knownYears = new Map();
  for (const file of readdirSync(folder).filter((name) => /^lib\.es/.test(name) && !/intl|temporal/.test(name))) {
    const edition = /^lib\.es(\w+)/.exec(file)![1]!;
    const year = edition === 'next' ? Infinity : Number(edition);
    let owner = '';
    for (const [, holder, member] of readFileSync(path.join(folder, file), 'utf8').matchAll(
      /^interface (\w+)|^ {4}(?:readonly )?(\w+)[(<?:]/gm,
    )) {
      if (holder) owner = holder === 'ObjectConstructor' ? 'Object.' : '';
      else knownYears.set(owner + member, Math.min(year, knownYears.get(owner + member) ?? Infinity));
    }
  }
  return knownYears;
}

function syntaxAt(node: Node): [name: string, year: number] | undefined {
  if (node.type === 'CatchClause' && !node.param) return ['`catch` without a binding', 2019];
  if (node.type === 'SpreadElement' && node.parent.type === 'ObjectExpression') return ['`...` in an object', 2018];
  if (node.type === 'ChainExpression') return ['`?.`', 2020];
  if (node.type === 'Literal' && typeof node.value === 'number' && node.raw.includes('_'))
    return ['`_` in a number', 2021];
  if (node.type === 'Literal' && String(node.value).startsWith('node:')) return ['`node:`', 2021];
  const operator = 'operator' in node ? node.operator : '';
  return operator === '??'
    ? ['`??`', 2020]
    : /^(\?\?|\|\||&&)=$/.test(operator)
      ? [`\`${operator}\``, 2021]
      : undefined;
}

function builtInAt(node: Node): string | undefined {
  if (node.type !== 'MemberExpression') return undefined;
  return lastName(node.object) === 'Object' ? `Object.${lastName(node)}` : lastName(node);
}

/** An edit may bring in only what the repo's oldest runtime has, or what the file uses already. */
export function checkRuntime({ before, after }: Change, runtime: OldestRuntime | undefined): Refusal | undefined {
  if (!runtime) return undefined;
  const namesAt = (node: Node): string[] => [syntaxAt(node)?.[0] ?? [], builtInAt(node) ?? []].flat();
  const had = new Set(nodesIn(before.fn.node).flatMap(namesAt));
  for (const node of nodesIn(after.fn.node).filter((each) => namesAt(each).some((name) => !had.has(name)))) {
    const builtIn = builtInAt(node);
    const [name, year = 0] = builtIn
      ? [builtIn, yearsOfBuiltIns().get(builtIn)]
      : runtime.limitsSyntax
        ? syntaxAt(node)!
        : [];
    if (year > runtime.year && !nodesIn(before.source.program).some((other) => namesAt(other).includes(name!)))
      return lacksAssumption(
        'no-evidence',
        `The edit uses ${name}, which older runtimes lack, and ${runtime.why}.`,
        'every runtime that the code meets has it',
      );
  }
  return undefined;
}
