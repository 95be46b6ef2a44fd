import type TS from 'typescript';
import { accessOn, bindingOf, callOf, hasBody, isCast, type Cast, type FunctionWithBody } from './nodes.js';
import { isAny, isNullish, membersOf, typeArgumentsOf } from './type-facts.js';
import type { TypedProgram } from './typed-program.js';
import { ts } from './typescript.js';

/** What a written type belongs to. A function holds its return type, and a call its type arguments. */
export type Holder =
  | TS.VariableDeclaration
  | TS.ParameterDeclaration
  | TS.PropertyDeclaration
  | TS.PropertySignature
  | FunctionWithBody
  | Cast
  | TS.CallExpression
  | TS.NewExpression;

/** A type within an annotation. */
export interface TypeSite {
  node: TS.TypeNode;
  /** The whole annotation. */
  annotation: TS.TypeNode;
  holder: Holder;
}

/** The parameter of a function that is named and placed like a JSX component. */
function isProps(node: TS.Node): boolean {
  const name = ts.isParameter(node) && hasBody(node.parent) && bindingOf(node.parent)?.name;
  return Boolean(name && /^[A-Z]/.test(name.getText()) && node.getSourceFile().fileName.endsWith('.tsx'));
}

function isHolder(node: TS.Node): node is Holder {
  if (ts.isPropertySignature(node)) {
    const { parent } = node;
    return ts.isInterfaceDeclaration(parent) || ts.isTypeAliasDeclaration(parent.parent) || isProps(parent.parent);
  }
  if (ts.isParameter(node)) return hasBody(node.parent);
  return (
    ts.isVariableDeclaration(node) ||
    ts.isPropertyDeclaration(node) ||
    hasBody(node) ||
    isCast(node) ||
    ts.isCallOrNewExpression(node)
  );
}

/** Nothing for a type that no value has: a constraint, a default, an alias, a base class's argument. */
export function siteOf(node: TS.TypeNode): TypeSite | undefined {
  let annotation: TS.Node = node;
  for (; !isHolder(annotation.parent); annotation = annotation.parent) {
    const { parent } = annotation;
    if (!ts.isTypeNode(parent) && !ts.isTypeElement(parent) && !ts.isParameter(parent)) return undefined;
    if (ts.isExpressionWithTypeArguments(parent) || ts.isConditionalTypeNode(parent)) return undefined;
  }
  return ts.isTypeNode(annotation) ? { node, annotation, holder: annotation.parent as Holder } : undefined;
}

/** Whether the site is all of its annotation, `null` and `undefined` aside. */
export function isWhole({ node, annotation }: TypeSite): boolean {
  return node === annotation || (node.parent === annotation && ts.isUnionTypeNode(annotation));
}

/** The part of a value's type that stands where the site stands in its annotation. Nothing, if it has no such part. */
export function partAt(program: TypedProgram, { node, annotation }: TypeSite, whole: TS.Type): TS.Type | undefined {
  if (node === annotation) return whole;
  const { checker } = program;
  const owner = ts.isTypeElement(node.parent) ? node.parent.parent : node.parent;
  const outer = ts.isTypeNode(owner) ? partAt(program, { node: owner, annotation } as TypeSite, whole) : undefined;
  if (!outer || isAny(outer)) return outer;
  const type = membersOf(outer).every(isNullish) ? outer : checker.getNonNullableType(outer);
  if (ts.isParenthesizedTypeNode(owner) || ts.isTypeOperatorNode(owner)) return outer;
  if (ts.isUnionTypeNode(owner)) return type;
  if (ts.isArrayTypeNode(owner)) return type.getNumberIndexType();
  if (ts.isIndexSignatureDeclaration(node.parent)) return type.getStringIndexType();
  if (ts.isPropertySignature(node.parent)) {
    const property = type.getProperty(node.parent.name.getText());
    return property && checker.getTypeOfSymbol(property);
  }
  if (!ts.isTypeReferenceNode(owner)) return undefined;
  const name = owner.typeName.getText();
  if (name === 'Record') return type.getStringIndexType();
  const isAlike = (type.aliasSymbol ?? type.symbol)?.name === name || /Array$/.test(name);
  return isAlike ? typeArgumentsOf(program, type)[owner.typeArguments!.indexOf(node)] : undefined;
}

/** The variable that keeps what a call such as `ref<T>()` or `useState<T>()` makes, and the setter if there is one. */
export function containerOf(call: TS.Expression): { binding?: TS.NamedDeclaration; setter?: TS.NamedDeclaration } {
  const { parent } = call;
  if (!ts.isVariableDeclaration(parent) && !ts.isPropertyDeclaration(parent)) return {};
  if (!ts.isArrayBindingPattern(parent.name)) return { binding: parent };
  const [binding, setter] = parent.name.elements.map((element) => (ts.isBindingElement(element) ? element : undefined));
  return { binding, setter };
}

/** Where a property is taken out of its object, as a component does with its props. */
function destructuredFrom(program: TypedProgram, property: TS.PropertySignature): TS.BindingElement[] {
  const name = property.name.getText();
  return program.possibleUsesOf(property, name).flatMap((key) => {
    const { parent } = key;
    const isKey = ts.isBindingElement(parent) && (parent.propertyName ?? parent.name) === key;
    return isKey && program.typeOf(parent.parent).getProperty(name)?.declarations?.includes(property) ? parent : [];
  });
}

/** The expressions that read a holder's value. */
export function readsOf(program: TypedProgram, holder: Holder): TS.Expression[] {
  if (isCast(holder)) return [holder];
  if (hasBody(holder)) {
    const binding = bindingOf(holder);
    return binding ? program.usesOf(binding).flatMap((use) => callOf(use) ?? []) : [];
  }
  if (ts.isPropertySignature(holder))
    return [holder, ...destructuredFrom(program, holder)].flatMap((declaration) => program.usesOf(declaration));
  if (!ts.isCallOrNewExpression(holder)) return usesOfName(program, holder);
  const { binding } = containerOf(holder);
  if (!binding) return [holder];
  return program.usesOf(binding).map((use) => {
    const access = accessOn(use);
    return access && /^(value|current)$/.test(access.name.text) ? access : use;
  });
}

/** For a pattern, the uses of every name in it. */
export function usesOfName(program: TypedProgram, declaration: TS.NamedDeclaration): TS.Expression[] {
  const { name } = declaration;
  if (!name || (!ts.isObjectBindingPattern(name) && !ts.isArrayBindingPattern(name)))
    return program.usesOf(declaration);
  return [...name.elements].flatMap((element) => (ts.isBindingElement(element) ? usesOfName(program, element) : []));
}
