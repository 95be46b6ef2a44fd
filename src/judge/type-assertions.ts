import type { FileChange, Side } from '../changes/edited-file.js';
import type { Assumption } from '../result/proposal.js';
import { lacksAssumption, type Refusal } from '../result/reasons.js';
import { contains, lastName, nodesIn, spanOf, walk, type Node } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import { surplus } from '../system/lists.js';
import { isOrdinaryTest, mayTestTypes } from '../system/test-files.js';

const SATISFIES = 'a `satisfies`';
const CHECKS_NOTHING: Assumption = {
  code: 'checks-nothing',
  effect: 'same',
  sentence: 'It assumes that what it removes is not there to check a type.',
};

/** Their type argument has no constraint to meet. */
const CONTAINERS = /^(Array|ReadonlyArray|Promise|Partial|Readonly|Record|Map|Set)$/;

/** Whether a type can stop compiling when another one changes, as `MustExtend<Row, Keyed>` or `Api['send']` can. */
function canFail(root: Node): boolean {
  return nodesIn(root).some((node) => {
    if (node.type === 'TSTypeParameterInstantiation')
      return node.parent.type !== 'TSTypeReference' || !CONTAINERS.test(lastName(node.parent.typeName) ?? '');
    return /^TS(IndexedAccessType|TypeQuery|InterfaceHeritage|ClassImplements)$/.test(node.type);
  });
}

function isUnread(source: Source, declaration: Node): boolean {
  const [variable] = source.scopes.getDeclaredVariables(declaration);
  const statement = declaration.type === 'VariableDeclarator' ? declaration.parent : declaration;
  return (
    !statement.parent?.type.startsWith('Export') &&
    Boolean(variable?.references.every((use) => !use.isRead() || contains(spanOf(declaration), spanOf(use.identifier))))
  );
}

const holdsAny = (node: Node): boolean => nodesIn(node).some(({ type }) => type === 'TSAnyKeyword');

/** In a test, every written type may be the point. One with `any` in it checks too little for that. */
function assertionInTest(node: Node): string | undefined {
  if (node.type === 'TSTypeAnnotation') return holdsAny(node) ? undefined : 'an annotation';
  if (node.type === 'TSTypeParameterInstantiation')
    return /^(Call|New)Expression$/.test(node.parent.type) && !holdsAny(node) ? 'a type argument' : undefined;
  if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') return 'a declaration';
  return node.type === 'TSTypeAliasDeclaration' || node.type === 'TSInterfaceDeclaration' ? 'a type' : undefined;
}

/** Elsewhere, it is a declaration that nothing uses and that the compiler still has to check. */
function assertionInCode(source: Source, node: Node): string | undefined {
  if (node.type === 'VariableDeclarator') {
    const {
      id: { typeAnnotation: type },
      init,
    } = node;
    const isObvious =
      init?.type === 'ArrayExpression'
        ? init.elements.length === 0
        : init?.type === 'Literal' && /^TS(String|Number|Boolean)Keyword$/.test(type?.typeAnnotation.type ?? '');
    return type && init && !isObvious && !holdsAny(type) && isUnread(source, node) ? 'an annotation' : undefined;
  }
  if (node.type === 'ClassDeclaration')
    return node.implements?.length && isUnread(source, node) ? 'an `implements`' : undefined;
  if (node.type !== 'TSTypeAliasDeclaration' && node.type !== 'TSInterfaceDeclaration') return undefined;
  return (node.id.name.startsWith('_') || canFail(node)) && isUnread(source, node) ? 'a type' : undefined;
}

function assertionsIn({ source, spans }: Side, isTest: boolean): string[] {
  const found: string[] = [];
  walk(source.program, (node) => {
    const { start, end } = spanOf(node);
    if (node.type !== 'Program' && !spans.some((span) => span.start <= end && start <= span.end)) return false;
    const what =
      node.type === 'TSSatisfiesExpression'
        ? SATISFIES
        : isTest
          ? assertionInTest(node)
          : assertionInCode(source, node);
    if (what) found.push(what);
    return true;
  });
  return found;
}

/** Types leave no trace at run time, so no other evidence would notice that a check of one is lost. */
export function keepsTypeAssertions({ before, after }: FileChange): Refusal | undefined {
  if (!before.source.isTyped) return undefined;
  const isTest = mayTestTypes(before.source.file);

  const all = surplus(assertionsIn(before, isTest), assertionsIn(after, isTest));
  const lost = all.includes(SATISFIES) ? SATISFIES : all[0];
  const isWaivable = all.every((what) => what === 'an annotation') && isOrdinaryTest(before.source.file);
  return lost
    ? lacksAssumption(
        'needs-decision',
        `The edit removes ${lost}, which may be there to check a type.`,
        'it checks nothing',
        isWaivable ? CHECKS_NOTHING : undefined,
      )
    : undefined;
}
