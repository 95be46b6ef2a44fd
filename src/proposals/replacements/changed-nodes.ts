import type { SgNode } from '@ast-grep/napi';
import { contains, type Span } from '../../syntax/ast.js';
import { mapOffset, type Edit } from '../../syntax/edits.js';
import { rangeOf } from '../../syntax/patterns.js';
import { bare } from './match.js';

/** A node, and what an edit made of it. */
export interface NodePair {
  was: SgNode;
  is: SgNode;
}

/** A change to one child of these has nothing to do with a change to another. */
const HOLDS_OTHER_CODE =
  /^(program|class_body|switch_body|switch_case|object|array|jsx_element|arguments|ternary_expression|arrow_function|export_statement|pair|variable_declarator)$|_(block|statement|declaration|definition|clause)$|^function/;

function partsOf(node: SgNode): SgNode[] {
  return node.children().filter((child) => !child.is('comment'));
}

export function isAlike(a: SgNode, b: SgNode | undefined): boolean {
  return b !== undefined && bare(a.text()) === bare(b.text());
}

/** What became of a child in a list that has grown or shrunk. Returns `undefined` if it was deleted, or became several. */
function movedChild(child: SgNode, { was, is }: NodePair, edits: Edit[]): SgNode | undefined {
  const at = mapOffset(rangeOf(child).start, edits);
  const others = partsOf(is).filter((part) => part.isNamed() && part.text().trim());
  const index = others.findIndex((part) => rangeOf(part).end > at);
  const isOld = (node: SgNode | undefined): boolean =>
    !node || node.is('import_statement') || partsOf(was).some((part) => isAlike(part, node));
  const isWhole =
    !/block$|^program$/.test(String(was.kind())) ||
    [others[index - 1], others[index + 1]].every(isOld) ||
    others[index]!.text().includes('\n');
  return !isOld(others[index]) && isWhole ? others[index] : undefined;
}

/** The smallest node around a site that holds the whole of the edit there. */
export function changedAround(pair: NodePair, site: Span, edits: Edit[]): NodePair | undefined {
  const [parts, others] = [partsOf(pair.was), partsOf(pair.is)];
  const index = parts.findIndex((part) => contains(rangeOf(part), site));
  const child = parts[index];
  if (!child?.isNamed() || pair.was.kind() !== pair.is.kind() || child.is('jsx_opening_element'))
    return isAlike(pair.was, pair.is) ? undefined : pair;

  const hasSameLength = parts.length === others.length;
  const isOnlyChange = hasSameLength && parts.every((part, at) => at === index || isAlike(part, others[at]));
  const isDeep =
    /function|jsx_element|jsx_self/.test(String(child.kind())) ||
    descendantsOf(child).some((node) => node.is('arrow_function') || node.is('jsx_element'));
  const holdsOtherCode = HOLDS_OTHER_CODE.test(String(pair.was.kind())) && !pair.was.is('import_statement');
  if (!isOnlyChange && !holdsOtherCode && !(isDeep && hasSameLength && index > 0)) return pair;
  const other = hasSameLength ? others[index] : movedChild(child, pair, edits);
  return other && changedAround({ was: child, is: other }, site, edits);
}

/** The one token in which two nodes differ. */
export function changedToken({ was, is }: NodePair): NodePair | undefined {
  const [parts, others] = [partsOf(was), partsOf(is)];
  if (was.kind() !== is.kind() || parts.length !== others.length) return undefined;
  if (parts.length === 0) return { was, is };
  const [index, second] = [...parts.keys()].filter((at) => parts[at]!.text() !== others[at]!.text());
  return index === undefined || second !== undefined
    ? undefined
    : changedToken({ was: parts[index]!, is: others[index]! });
}

export function descendantsOf(node: SgNode): SgNode[] {
  return [node, ...node.children().flatMap(descendantsOf)];
}
