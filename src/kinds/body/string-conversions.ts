import { isComponent } from '../../frameworks/file-types.js';
import { lastName, nodesIn, spanOf, type Node } from '../../syntax/ast.js';
import type { Change, Version } from '../../syntax/function-change.js';
import { variableOf } from '../../syntax/scope.js';
import type { Source } from '../../syntax/source.js';
import { surplus, unique } from '../../system/lists.js';

const GIVES_PRIMITIVE =
  /^(String|Number|Boolean|parseInt|parseFloat|(en|de)codeURI(Component)?|Math\.\w+|JSON\.stringify|Date\.now)$/;
const GIVES_TEXT = /^(toString|toFixed|toISOString|toLocale\w*String|to(Lower|Upper)Case)$/;

/** By the syntax, or by a type that the file itself declares. */
function isKnownPrimitive(source: Source, node: Node, seen: Node[] = []): boolean {
  if (seen.includes(node)) return true;
  const known = (inner: Node | null | undefined): boolean =>
    Boolean(inner && isKnownPrimitive(source, inner, [...seen, node]));
  switch (node.type) {
    case 'Literal':
    case 'TemplateLiteral':
    case 'BinaryExpression':
    case 'UnaryExpression':
    case 'UpdateExpression':
      return true;
    case 'ConditionalExpression':
      return known(node.consequent) && known(node.alternate);
    case 'LogicalExpression':
      return known(node.left) && known(node.right);
    case 'CallExpression': {
      const { callee } = node;
      const owner = callee.type === 'MemberExpression' ? callee.object : callee;
      if (GIVES_PRIMITIVE.test(source.slice(spanOf(callee)))) return !variableOf(source, owner)?.defs.length;
      // What a primitive's method gives may be a list, for which `+` and a template agree too.
      return owner !== callee && (GIVES_TEXT.test(lastName(callee) ?? '') || known(owner));
    }
    case 'MemberExpression':
      return known(node.object);
    case 'Identifier': {
      const { defs: [definition, other] = [], references = [] } = variableOf(source, node) ?? {};
      const writes = references.filter((use) => use.isWrite());
      const isPlain =
        definition?.type === 'Variable' &&
        !other &&
        definition.node.id === definition.name &&
        !isComponent(source.file);
      const loop = isPlain ? definition.parent.parent.type : undefined;
      return (
        isPlain &&
        loop !== 'ForOfStatement' &&
        writes.length > 0 &&
        writes.every(
          ({ writeExpr, identifier }) =>
            loop === 'ForInStatement' ||
            (identifier.parent.type !== 'ForOfStatement' && known(writeExpr ?? identifier.parent)),
        )
      );
    }
    default:
      return false;
  }
}

/** The values that may be objects and that become text: by `+`, or else in any other way. */
function convertedIn({ source, fn }: Version): Record<'byPlus' | 'otherwise', string[]> {
  const nodes = nodesIn(fn.node);
  const textsOf = (values: Node[]): string[] =>
    values
      .filter((value) => !isKnownPrimitive(source, value))
      .map((value) => source.slice(spanOf(value)).replace(/\s+/g, ''));
  const byPlus = nodes.flatMap((node): Node[] =>
    node.type === 'BinaryExpression' && node.operator === '+'
      ? [node.left, node.right]
      : node.type === 'AssignmentExpression' && node.operator === '+='
        ? [node.right]
        : [],
  );
  const otherwise = nodes.flatMap((node): Node[] => {
    if (node.type === 'TemplateLiteral') return node.expressions;
    if (node.type !== 'CallExpression') return [];
    const name = lastName(node.callee) ?? '';
    const owner = node.callee.type === 'MemberExpression' ? node.callee.object : undefined;
    if (name === 'join' && owner?.type === 'ArrayExpression')
      return owner.elements.filter((element) => element !== null);
    return name === 'toString' && owner ? [owner] : /^(String|concat)$/.test(name) ? node.arguments : [];
  });
  return { byPlus: textsOf(byPlus), otherwise: textsOf(otherwise) };
}

/** The values that an edit moves between `+` and another way to make text, and that the file does not show to be primitives. */
export function assumedPrimitives({ before, after }: Change): string[] {
  const [was, is] = [convertedIn(before), convertedIn(after)];
  const moved = (from: keyof typeof was, to: keyof typeof was): string[] =>
    surplus(was[from], is[from]).length > 0 ? surplus(is[to], was[to]) : [];
  return unique([...moved('byPlus', 'otherwise'), ...moved('otherwise', 'byPlus')]);
}
