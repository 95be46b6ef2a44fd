import globals from 'globals';
import { canonicalRule } from '../result/rule-names.js';
import { ruleFor } from '../recipes/all-rules.js';
import type { Finding } from '../result/finding.js';
import { contains, smallestNodeAround, spanOf, type Node } from '../syntax/ast.js';
import type { MeasuredFunction } from '../syntax/functions.js';
import { outerReferences } from '../syntax/scope.js';
import type { Source } from '../syntax/source.js';

/** In characters. No model is asked to rewrite more. */
export const LONGEST_REWRITE = 8000;

interface Site {
  source: Source;
  finding: Finding;
  fn: MeasuredFunction;
  /** The smallest around the flagged text. */
  node: Node;
  /** Without its plugin's prefix. */
  rule: string;
}

/** A rule with such a name asks for another form of the same code, whatever it points at. */
const ABOUT_FORM =
  /^(prefer-(?!promise-reject|read-?only)|no-(useless|unnecessary|unneeded|redundant|extra|duplicate-string|multi-str|octal))/;
const PLUGINS_ABOUT_BEHAVIOUR =
  /^@?(react-hooks|react-compiler|react-refresh|[\w-]*a11y|[\w-]*accessibility|security|no-unsanitized|next|tanstack|[\w-]*tailwind\w*|i18n\w*|formatjs|lingui|boundaries|import(-x)?|jsdoc|tsdoc)\//;
const ABOUT_BEHAVIOUR =
  /promise|await-in-loop|thenable|atomic|throw|(^|-)eval$|debugger|unbound|to-string|unsafe-|fallthrough|exhaustive|cause|caught-error|guard-for-in|empty-function|(^|-)expects?(-|$)|(disabled|focused|skipped)-test|array-callback-return|loop-func|dynamic-delete|use-this/;

/** Whether a node, or one around it within the function, passes a test. */
function isInside(node: Node, fn: MeasuredFunction, test: (outer: Node) => boolean): boolean {
  return node !== fn.node && node.type !== 'Program' && (test(node) || isInside(node.parent, fn, test));
}

function isSizeLimit({ rule, finding }: Site): boolean {
  if (/^max-(len|statements-per-line)$/.test(rule)) return false;
  return (
    /(^|-)max-|complexity/.test(rule) || /\btoo (many|long|large|deep|complex)|maximum allowed/i.test(finding.message)
  );
}

function isBan({ rule, finding }: Site): boolean {
  // A kind of syntax can often be written another way. The other tests tell when it cannot.
  if (rule === 'no-restricted-syntax') return false;
  return (
    /restricted|(^|-)(ban|banned|forbid|forbidden)(-|$)|deprecat/.test(rule) ||
    /\b(deprecated|banned)\b/i.test(finding.message)
  );
}

function isOnComment({ source, finding: { start } }: Site): boolean {
  return source.program.comments.some(({ range }) => range[0] <= start && start < range[1]);
}

function isOnType({ node, fn, rule }: Site): boolean {
  const isType = ({ type }: Node): boolean => /^TS(TypeAnnotation|TypeParameter|TypeAlias|Interface)/.test(type);
  const isAssertion = /^TS(NonNull|As)Expression$|^TSTypeAssertion$/;
  const isInCast = (outer: Node): boolean => 'typeAnnotation' in outer.parent! && outer.parent.typeAnnotation === outer;
  return (
    isInside(node, fn, (outer) => isType(outer) || isInCast(outer)) ||
    (isAssertion.test(node.type) && !ABOUT_FORM.test(rule)) ||
    (node === fn.node.id && /nam(e|ing)|case|^id-/.test(rule))
  );
}

function isOnMarkup({ node, rule }: Site): boolean {
  const isOfForm = ABOUT_FORM.test(rule) || /sort|curly|indent|spacing|newline|boolean-value/.test(rule);
  return node.type.startsWith('JSX') && node.type !== 'JSXExpressionContainer' && !isOfForm;
}

function isOnText({ node, rule }: Site): boolean {
  const isText = node.type.startsWith('Template') || (node.type === 'Literal' && typeof node.value === 'string');
  const isAttribute = node.parent?.type === 'JSXAttribute';
  return isText && (isAttribute || !(ABOUT_FORM.test(rule) || /quote|^max-len$|template-expressions/.test(rule)));
}

/** `a` for `a.b(c).d` and `new a()`. */
function rootOf(node: Node): Node {
  if (node.type === 'MemberExpression') return rootOf(node.object);
  if (node.type === 'CallExpression' || node.type === 'NewExpression') return rootOf(node.callee);
  return node.type === 'ChainExpression' ? rootOf(node.expression) : node;
}

/** The rule objects to what the function calls or reads outside itself, and the judge holds it to just those. */
function isOnOutsideUse({ source, fn, node, rule }: Site): boolean {
  const root = rootOf(node);
  if (root.type === 'ImportExpression' || root.type === 'MetaProperty') return true;
  if (root.type !== 'Identifier' || /^(no-)?(implicit|strict-boolean|restrict-)/.test(rule)) return false;
  const isOutside = outerReferences(source, fn).some(({ identifier }) => identifier === root);
  const isPlainBuiltIn = root.name in globals.builtin && !/^(Date|eval|Function|globalThis|Intl)$/.test(root.name);
  return isOutside && !isPlainBuiltIn && (root.name === 'require' || !ABOUT_FORM.test(rule));
}

/** "Use `logger.info` instead", in a function that has no `logger`. */
function asksForOutsideName({ source, fn, finding }: Site): boolean {
  const asked =
    /\b(?:use|prefer|call|import)\s+(?:the\s+)?(?:[`'"<]([\w$@]+)|([\w$]+)(?=[.(]\w|\(\))|([a-z]+[A-Z][\w$]*))/;
  const name = asked
    .exec(finding.message.replace(/\b(Use|Prefer|Call|Import)\b/g, (verb) => verb.toLowerCase()))
    ?.slice(1)
    .find(Boolean);
  if (!name || (!finding.ruleId.includes('/') && finding.ruleId !== 'no-restricted-syntax')) return false;
  const isLanguage =
    name in globals.builtin ||
    [Array, String, Object, Number, Promise, RegExp].some((type) => name in type || name in type.prototype) ||
    /^(for|if|else|switch|while|const|let|await|async|return|new|typeof|instanceof|in|of|null|true|false|this|try)$/.test(
      name,
    );
  return !isLanguage && !source.program.tokens.some((token) => token.value === name && contains(fn, spanOf(token)));
}

function isAboutBehaviour({ finding, rule }: Site): boolean {
  return PLUGINS_ABOUT_BEHAVIOUR.test(finding.ruleId) || (ABOUT_BEHAVIOUR.test(rule) && !ABOUT_FORM.test(rule));
}

const OBSTACLES: [(site: Site) => boolean, string][] = [
  [isSizeLimit, 'It is a limit on size, and splitting code up is a design decision.'],
  [isBan, 'It uses something that is banned, and a replacement would behave differently.'],
  [isAboutBehaviour, 'The rule asks for a change in behaviour.'],
  [isOnComment, 'It is about a comment, and those are kept as they are.'],
  [isOnType, "It is about a type or the function's name, which a rewrite must keep."],
  [isOnMarkup, 'It is about markup, and changing the markup changes behaviour.'],
  [isOnText, 'It is about a string, and changing the string changes behaviour.'],
  [isOnOutsideUse, 'It is about something outside the function, which a rewrite must go on using.'],
  [asksForOutsideName, 'The fix needs a name that the function does not use yet.'],
];

/**
 * Why no rewrite of its function could fix a finding and pass the judge, which holds a function to its behaviour,
 * signature, types, comments and outside names. It goes by what is flagged, so it covers rules that it has never seen.
 */
export function whyBeyondRewrite(source: Source, finding: Finding): string | undefined {
  const { recipe, naming, typeQuestion, howTo, whyNoRewrite } = ruleFor(finding.ruleId);
  const fn = source.functionOf(finding);
  if (!fn || naming || typeQuestion || finding.layout) return undefined;
  if (whyNoRewrite) return whyNoRewrite;
  const site = {
    source,
    finding,
    fn,
    node: smallestNodeAround(source.program, finding),
    rule: canonicalRule(finding.ruleId),
  };
  const obstacle = (recipe ?? howTo) ? undefined : OBSTACLES.find(([applies]) => applies(site))?.[1];
  return (
    obstacle ?? (fn.end - fn.start > LONGEST_REWRITE ? 'The function is too long for a model to rewrite.' : undefined)
  );
}
