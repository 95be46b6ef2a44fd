import type TS from 'typescript';
import { lacksAssumption, refuse, type Refusal } from '../../../result/reasons.js';
import { unique } from '../../../system/lists.js';
import { givenTo, inflows } from '../../../compiler/inflows.js';
import {
  assignedTo,
  bindingOf,
  callOf,
  callTaking,
  hasBody,
  isCast,
  returnedBy,
  wrapped,
} from '../../../compiler/nodes.js';
import { outflows } from '../../../compiler/outflows.js';
import { namesAround, wordsOf } from '../../../compiler/suggest/type-name-ideas.js';
import { exportedTypes, TypeNames } from '../../../compiler/suggest/type-names.js';
import { containsAny, isAny, isPrimitive, isUnknown } from '../../../compiler/type-facts.js';
import { readsOf, type TypeSite } from '../../../compiler/type-sites.js';
import type { TypedProgram } from '../../../compiler/typed-program.js';
import { ts } from '../../../compiler/typescript.js';

const staysAny = (why: string): Refusal =>
  refuse('needs-decision', why, 'Write the type that the value has, or leave this finding to a person.');

/** A parameter in a function's type, or of a function that is handed to other code. `unknown` there forbids a typed handler. */
function isCallbacksParameter(program: TypedProgram, { node }: TypeSite): boolean {
  const parameter = ts.findAncestor(node, (outer) =>
    ts.isBlock(outer) || ts.isExpression(outer) ? 'quit' : ts.isParameter(outer),
  );
  if (!parameter) return false;
  const fn = parameter.parent as TS.SignatureDeclaration;
  if (!hasBody(fn) || ts.isObjectLiteralExpression(fn.parent)) return true;
  if (ts.isClassElement(fn) || (fn.type && ts.isTypePredicateNode(fn.type))) return false;
  const binding = bindingOf(fn);
  const isCallOrExport = (use: TS.Expression): boolean =>
    callOf(use) !== undefined || ts.isExportSpecifier(use.parent) || ts.isExportAssignment(use.parent);
  return (
    !binding ||
    (binding !== fn && (binding as TS.VariableDeclaration).type !== undefined) ||
    !program.usesOf(binding).every(isCallOrExport)
  );
}

/** The name of a value or function of the repo's own that is untyped, and that a holder gets its value from. */
function untypedSourceOf(program: TypedProgram, { holder }: TypeSite): string | undefined {
  if (ts.isParameter(holder)) return undefined;
  const values = hasBody(holder)
    ? returnedBy(holder)
    : [
        ...readsOf(program, holder).flatMap((read) => assignedTo(read) ?? []),
        ...(ts.isPropertySignature(holder) ? givenTo(program, holder) : []),
        ...(ts.isCallOrNewExpression(holder) ? (holder.arguments ?? []) : []),
        ...('initializer' in holder && holder.initializer ? [holder.initializer] : []),
      ];
  const isUntyped = (node: TS.Node): boolean => containsAny(program, program.typeOf(node));
  const ownSource = (value: TS.Node): TS.Node | undefined => {
    if (!isUntyped(value)) return undefined;
    const declaration = ts.isCallExpression(value)
      ? program.checker.getResolvedSignature(value)?.declaration
      : program.symbolOf(value)?.valueDeclaration;
    if (declaration ? program.isOwn(declaration) : isCast(value)) return value;
    return ts.forEachChild(value, (part) =>
      declaration && callTaking(part as TS.Expression) ? undefined : ownSource(part),
    );
  };
  return values.map(ownSource).find(Boolean)?.getText().slice(0, 40);
}

function isNarrowed({ checker }: TypedProgram, value: TS.Expression): boolean {
  const { parent } = value;
  if (ts.isBinaryExpression(parent))
    return parent.left === value && parent.operatorToken.kind === ts.SyntaxKind.InstanceOfKeyword;
  if (ts.isTypeOfExpression(parent)) return !/^typeof .* [=!]==? ['"]undefined['"]$/.test(parent.parent.getText());
  const call = callTaking(value);
  const signature = call && checker.getResolvedSignature(call);
  return Boolean(signature && checker.getTypePredicateOfSignature(signature)?.type);
}

function isHandedToAnything({ checker }: TypedProgram, value: TS.Expression): boolean {
  const { parent } = value;
  if (ts.isTemplateSpan(parent) || ts.isThrowStatement(parent)) return true;
  const call = callTaking(value);
  const parameters =
    call && (checker.getResolvedSignature(call)?.declaration as TS.SignatureDeclaration | undefined)?.parameters;
  const { type } = parameters?.[call!.arguments!.indexOf(value)] ?? parameters?.at(-1) ?? {};
  return /^(readonly )?(any|unknown)(\[\])?$/.test(type?.getText() ?? '');
}

/** A use that only asks whether there is a value. */
function isPresenceTest({ parent }: TS.Expression): boolean {
  return (
    ts.isIfStatement(parent) ||
    ts.isPrefixUnaryExpression(parent) ||
    (ts.isBinaryExpression(parent) && /^([=!]==?|&&)$/.test(parent.operatorToken.getText()))
  );
}

/** A type of the project that is named after a value, as `SearchQuery` is after `search(query)`. */
function typeNamedAfter(program: TypedProgram, { node }: TypeSite): string | undefined {
  const { value = '', fn = '' } = namesAround(node);
  const [own, all] = [wordsOf(value), [...wordsOf(value), ...wordsOf(fn)]];
  const types = [...new TypeNames(program, node).typesOfFile.map(([, symbol]) => symbol), ...exportedTypes(program)];
  return types
    .filter(({ declarations }) => declarations?.some((declaration) => program.isOwn(declaration)))
    .map(({ name }) => name)
    .find((name) => wordsOf(name).every((word) => all.includes(word)) && own.includes(wordsOf(name).at(-1)!));
}

/** `unknown` is the right type where the code narrows the value, or only hands it to something that takes anything. */
export function checkUnknown(program: TypedProgram, site: TypeSite): Refusal | undefined {
  const { holder } = site;
  if (ts.isCatchClause(holder.parent)) return undefined;
  if (isCallbacksParameter(program, site))
    return staysAny("`unknown` for a callback's parameter would keep its handlers from having a type.");
  const source = untypedSourceOf(program, site);
  if (source) return staysAny(`\`unknown\` would only hide the \`any\` that comes from ${source}.`);
  const uses = outflows(program, holder).map(wrapped);
  if (uses.some((use) => isNarrowed(program, use))) return undefined;
  const named = typeNamedAfter(program, site);
  if (named) return staysAny(`The project's ${named} may be the right type here, rather than \`unknown\`.`);
  const [given, other] = unique(inflows(program, site) ?? []);
  if (given && !other && !isPrimitive(given) && !isAny(given) && !isUnknown(given))
    return staysAny('Only objects of one type arrive, and that type says more than `unknown`.');
  const others = uses.filter((use) => !isPresenceTest(use));
  return others.length > 0 && others.every((use) => isHandedToAnything(program, use))
    ? undefined
    : lacksAssumption(
        'needs-decision',
        'No code narrows the value, so nothing shows that `unknown` is its type.',
        'the value may be anything',
        {
          code: 'anything',
          effect: 'same',
          title: 'Write `unknown` where no code looks into the value',
          sentence: 'It assumes that the value may be anything; code that later reads it must check its type first.',
        },
      );
}
