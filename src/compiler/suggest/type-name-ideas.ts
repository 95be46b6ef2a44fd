import type TS from 'typescript';
import { unique } from '../../system/lists.js';
import { bindingOf, hasBody } from '../nodes.js';
import type { TypeChoice } from '../protocol.js';
import { ts } from '../typescript.js';

const LEADING_VERB =
  /^(get|create|make|build|to|load|fetch|read|parse|compute|calculate|use|handle|on|map|find|list|resolve|generate|extract|prepare|derive|collect|convert|format|normali[sz]e|seriali[sz]e)$/;
/** Alone, these would name any type. */
const GENERAL =
  /^(data|values?|items?|obj|object|options|opts|params|args|props|body|results?|res|input|row|payload|updates?|.{1,2})$/;
/** These say which value it is, and not of what type. */
const WHICH = /^(selected|current|active|editing|edit|new|old|next|prev|previous|initial)$/;
/** The keys under which libraries take a callback. */
const GENERAL_FUNCTION = /^((mutation|query)Fn|(on|handle)(Submit|Save|Click|Change))$/;
const KIND_OF_COMPONENT = /(Dialog|Modal|Page|Tab|Panel|Form|Editor|View)$/;

/** A longer name would be refused. */
const isShort = (name: string): boolean => name.length <= 30;

export function wordsOf(name: string): string[] {
  return name
    .split(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[^A-Za-z\d]+/)
    .flatMap((word) => word.toLowerCase() || []);
}

function pascalCase(words: string[]): string {
  return words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('');
}

/** The names of the variable, parameter or property at a node, and of the function around it. */
export function namesAround(node: TS.Node): { value?: string; fn?: string } {
  const isValue = (outer: TS.Node): boolean =>
    ts.isParameter(outer) ||
    ts.isVariableDeclaration(outer) ||
    ts.isPropertyDeclaration(outer) ||
    ts.isPropertySignature(outer);
  const holder = ts.findAncestor(node, (outer) => (hasBody(outer) ? 'quit' : isValue(outer)));
  const textOf = (declaration: TS.Node | undefined): string | undefined => {
    const { name } = (declaration ?? {}) as TS.NamedDeclaration;
    // As in `const [user, setUser] = useState()`.
    if (name && ts.isArrayBindingPattern(name)) return textOf(name.elements[0]);
    return name && ts.isIdentifier(name) ? name.text : undefined;
  };
  const nameOf = (inner: TS.Node): string | undefined => (hasBody(inner) ? textOf(bindingOf(inner)) : undefined);
  const isTelling = (inner: TS.Node): boolean => Boolean(nameOf(inner)) && !GENERAL_FUNCTION.test(nameOf(inner)!);
  // A function's own return type is not named after the function around it.
  const fn = ts.findAncestor(node, hasBody(node) ? hasBody : isTelling);
  return { value: textOf(holder), fn: fn && nameOf(fn) };
}

/** Names for a new type that the code itself suggests, best first. Of two, a small model takes the longer, so it is shown one. */
export function typeNameIdeas({ kind, name, edits }: TypeChoice, node: TS.Node): string[] {
  const names = namesAround(node);
  const returnsList =
    hasBody(node) && Object.values(edits).some((own) => own.some(({ text }) => text.includes(`${name}[]`)));
  const singular = (word = ''): string => word.replace(/ies$/, 'y').replace(/(?<!s)s$/, '');
  const words = wordsOf((ts.isArrayTypeNode(node.parent) ? singular(names.value) : names.value) ?? '');
  const value = words.length > 1 && WHICH.test(words[0]!) ? words.slice(1) : words;
  const whole = (returnsList ? singular(names.fn) : names.fn) ?? '';
  const fn = wordsOf(/^[A-Z]/.test(whole) ? whole.replace(KIND_OF_COMPONENT, '') : whole);
  const subject = LEADING_VERB.test(fn[0] ?? '') ? fn.slice(1) : fn;
  if (kind === 'type-parameter') return value.length > 0 ? [`T${pascalCase(value)}`] : [];
  // What a hook returns is by custom named after the hook.
  if (hasBody(node) && fn[0] === 'use' && !returnsList) return [`U${names.fn!.slice(1)}Result`].filter(isShort);
  const ideas =
    value.length > 0
      ? [GENERAL.test(value.join(' ')) ? [] : value, subject.length > 0 ? unique([...subject, ...value]) : []]
      : [subject === fn ? [] : subject, subject.length > 0 ? [...subject, hasBody(node) ? 'result' : 'options'] : []];
  return unique(ideas.filter((words) => words.length > 0).map(pascalCase)).filter(isShort);
}
