import { contains, spanOf, type Node } from '../syntax/ast.js';
import type { Change, Version } from '../syntax/function-change.js';
import { topLevelVariables } from '../syntax/scope.js';
import { Source } from '../syntax/source.js';
import { isStrict } from './standalone.js';

/** The statement as it could stand in a function. */
function withoutExport(source: Source, statement: Node): string {
  const text = source.slice(spanOf(statement));
  if (!/^(Import|Export|TSImport|TSExport)/.test(statement.type)) return text;
  const declaration = 'declaration' in statement && statement.declaration;
  if (!declaration) throw new Error('an import or an export changed');
  const head = source.text.slice(statement.range[0], declaration.range[0]);
  const exported = `__exports(${JSON.stringify(head.replace(/[\s(]+/g, ''))}`;
  const own = source.slice(spanOf(declaration));
  const isValue = statement.type === 'ExportDefaultDeclaration' && !('id' in declaration && declaration.id);
  return isValue ? `${exported}, (${own}))` : `${exported});\n${own}`;
}

/**
 * A change outside functions as one to a function that holds the statements that differ, and returns what they declare.
 * The file's other names are outside names to it.
 */
export function changedStatements({ before, after }: Change): Change {
  const texts = [before, after].map(({ source }) => source.program.body.map((node) => source.slice(spanOf(node))));
  const [was, is] = texts as [string[], string[]];
  const most = Math.min(was.length, is.length);
  let head = 0;
  while (head < most && was[head] === is[head]) head += 1;
  let tail = 0;
  while (tail < most - head && was.at(-1 - tail) === is.at(-1 - tail)) tail += 1;

  const changedIn = ({ program: { body } }: Source): Node[] => body.slice(head, body.length - tail);
  const declaredIn = (source: Source): string[] =>
    topLevelVariables(source)
      .filter(({ defs }) =>
        defs.some(
          ({ type, name }) => type !== 'Type' && changedIn(source).some((node) => contains(spanOf(node), spanOf(name))),
        ),
      )
      .map(({ name }) => name);
  const observed = declaredIn(before.source).filter((name) => declaredIn(after.source).includes(name));

  const wrap = (version: Version): Version => {
    const { source } = version;
    const body = changedIn(source)
      .map((node) => `${withoutExport(source, node)};\n`)
      .join('');
    const lines = [
      isStrict(version) ? '"use strict";' : '',
      ...topLevelVariables(source).map(({ name }) => `var ${name};`),
      `(${/\bawait\b/.test(body) ? 'async ' : ''}function topLevel() {\n${body}return { ${observed.join(', ')} };\n});`,
    ];
    const wrapped = new Source(`top-level.${source.language}`, lines.join('\n'));
    return { source: wrapped, fn: wrapped.functions[0]! };
  };
  return { before: wrap(before), after: wrap(after) };
}
