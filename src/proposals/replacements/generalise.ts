import type { SgNode } from '@ast-grep/napi';
import { isComponent } from '../../frameworks/file-types.js';
import { scriptsOf } from '../../frameworks/vue-blocks.js';
import type { Replacement } from '../../result/proposal.js';
import type { Span } from '../../syntax/ast.js';
import { applyEdits, editsBetween, shift } from '../../syntax/edits.js';
import { problemWith, rangeOf, treeOf, WORDS } from '../../syntax/patterns.js';
import type { Source } from '../../syntax/source.js';
import { surplus, unique } from '../../system/lists.js';
import { importsOf, importStatement, specifierFromRoot } from '../imports.js';
import { changedAround, changedToken, descendantsOf, isAlike, type NodePair } from './changed-nodes.js';
import { usesOfImport } from './import-uses.js';
import { bare, withQuotes } from './match.js';

const MAX_LENGTH = 400;
const MAX_USES = 3;
const IS_VALUE =
  /_expression$|^(identifier|shorthand_property_identifier|this|string|template_string|number|true|false|null|regex|object|array|arrow_function|jsx_element|jsx_self_closing_element|string_fragment|jsx_text)$/;
/** Attributes whose value must not be copied from one site to the next. */
const NEEDS_OWN_WORDS = /^(alt|title|.*label|.*test-?id|data-(cy|qa|test))$/i;

function isElement(node: SgNode): boolean {
  return node.is('jsx_element') || node.is('jsx_self_closing_element');
}

function tagOf(element: SgNode): SgNode {
  return element.is('jsx_element') ? element.child(0)! : element;
}

function attributesIn(element: SgNode): SgNode[] {
  return tagOf(element)
    .namedChildren()
    .filter((part) => part.is('jsx_attribute') || part.is('jsx_expression'));
}

/** A tag's name says what an element is, and JSX takes no hole in the place of an attribute's string. */
function mayBeHole(node: SgNode): boolean {
  const around = String(node.parent()?.kind());
  if (/^jsx_(opening|closing|self_closing)_element$/.test(around) || (around === 'jsx_attribute' && !isElement(node)))
    return false;
  return node.is('arguments')
    ? node.namedChildren().length > 0
    : IS_VALUE.test(String(node.kind())) && node.text().trim() !== '';
}

function keyOf(node: SgNode): string {
  return `${node.is('arguments')} ${bare(node.text())}`;
}

/** The parts of the code that an edit keeps, each with the name of its hole. */
class Holes {
  private readonly names = new Map<string, string>();
  private readonly kept: Set<string>;

  constructor(before: SgNode[], after: SgNode[]) {
    const keysIn = (nodes: SgNode[]): string[] => nodes.flatMap(descendantsOf).filter(mayBeHole).map(keyOf);
    const had = new Set(keysIn(before));
    this.kept = new Set(keysIn(after).filter((key) => had.has(key)));
  }

  /** The pattern names the holes, and must be written first. */
  write(node: SgNode, isPattern: boolean): string {
    const key = keyOf(node);
    if (mayBeHole(node) && this.kept.has(key) && (isPattern || this.names.has(key))) {
      const name =
        this.names.get(key) ?? this.names.set(key, String.fromCodePoint(65 + (this.names.size % 26))).get(key)!;
      return node.is('arguments')
        ? `($$$${name})`
        : node.is('shorthand_property_identifier') && !isPattern
          ? `${node.text()}: $${name}`
          : `$${name}`;
    }
    const { start } = rangeOf(node);
    const edits = node.children().map((child) => ({
      ...shift(rangeOf(child), -start),
      text: child.is('comment') ? '' : this.write(child, isPattern),
    }));
    return applyEdits(node.text(), edits);
  }
}

function contentOf(element: SgNode): SgNode[] {
  return element.is('jsx_element') ? element.children().slice(1, -1) : [];
}

/** Other sites have other attributes and other content, so all that the edit leaves alone becomes a hole for any number. */
function ofElements({ was, is }: NodePair): [string, string] {
  const [old, now] = [attributesIn(was), attributesIn(is)];
  const [gone, added] = [
    old.filter((each) => !now.some((other) => isAlike(each, other))),
    now.filter((each) => !old.some((other) => isAlike(each, other))),
  ];
  const keepsContent = was.kind() === is.kind();
  const holes = new Holes(
    [...gone, ...(keepsContent ? [] : contentOf(was))],
    [...added, ...(keepsContent ? [] : contentOf(is))],
  );
  const run = (index: number): string => `$$$PROPS${index + 1}`;
  const runOf = (kept: SgNode): string =>
    run(gone.filter((each) => rangeOf(each).start < rangeOf(old.find((other) => isAlike(kept, other))!).start).length);
  const element = (node: SgNode, attributes: string[], isPattern: boolean): string => {
    const name = tagOf(node).field('name')?.text() ?? '';
    const content = keepsContent
      ? '$$$CONTENT'
      : contentOf(node)
          .map((part) => holes.write(part, isPattern))
          .join('')
          .trim();
    return `<${[name, ...attributes].join(' ')}${node.is('jsx_element') ? `>${content}</${name}>` : ' />'}`;
  };

  const pattern = element(
    was,
    [run(0), ...gone.flatMap((each, index) => [holes.write(each, true), run(index + 1)])],
    true,
  );
  const written = now.map((each) => {
    if (!added.includes(each)) return runOf(each);
    const [name, text] = [each.child(0)!.text(), holes.write(each, false)];
    return NEEDS_OWN_WORDS.test(name) && /^[^=]+=["'][^$]+["']$/.test(text) ? `${name}="${WORDS}"` : text;
  });
  const all = unique([
    ...(written.includes(run(0)) ? [] : [run(0)]),
    ...written,
    ...gone.map((_, index) => run(index + 1)),
  ]);
  return [pattern, element(is, all, false)];
}

/** The words that an edit replaced within a string, such as one class name among others. */
function ofWords({ was, is }: NodePair): Pick<Replacement, 'text' | 'rewrite'>[] {
  const [old, now] = [was, is].map((node) => node.text().split(/\s+/)) as [string[], string[]];
  const [gone, added] = [surplus(old, now), surplus(now, old)];
  if (gone.length !== added.length)
    return gone.length === 1 && added.length > 0 ? [{ text: gone[0], rewrite: added.join(' ') }] : [];
  return gone.map((text, index) => ({ text, rewrite: added[index]! }));
}

/** The statements that import the names which a rewrite uses. */
function importsFor(after: Source, rewrite: string, pattern: string): string | undefined {
  const namesIn = (text: string): string[] =>
    descendantsOf(treeOf(text))
      .filter((node) => /^(type_)?identifier$/.test(String(node.kind())))
      .map((node) => node.text());
  const names = namesIn(rewrite).filter((name) => !namesIn(pattern).includes(name));
  const statements = importsOf(after).flatMap((declaration) => {
    const used = declaration.specifiers.filter(({ local }) => names.includes(local.name));
    return used.length > 0
      ? importStatement(after, declaration, used, `'${specifierFromRoot(after.file, declaration.source.value)}'`)
      : [];
  });
  return statements.join('; ') || undefined;
}

/** The replacements that make the edit which cleared one finding. What the edit keeps becomes holes. */
export function generalise(before: Source, after: Source, site: Span & { ruleId: string }): Replacement[] {
  const atUses = usesOfImport(before, site)
    .slice(0, MAX_USES)
    .flatMap((use) => generaliseAt(before, after, { ...use, ruleId: site.ruleId }, true))
    .filter((each) => each.import);
  return atUses.length > 0 ? atUses.slice(0, 1) : generaliseAt(before, after, site, false);
}

function generaliseAt(
  before: Source,
  after: Source,
  site: Span & { ruleId: string },
  isUseOfImport: boolean,
): Replacement[] {
  const [was, is] = [before, after].map(({ file, text, language }) =>
    treeOf(isComponent(file) ? scriptsOf(text).code : text, language),
  ) as [SgNode, SgNode];
  const found = changedAround({ was, is }, site, editsBetween(before.text, after.text));
  if (!found) return [];
  const rule = site.ruleId;
  const nameOf = (element: SgNode): SgNode => tagOf(element).field('name') ?? element;
  // The component is what is banned, whatever else the example did to its props.
  const token =
    isUseOfImport && isElement(found.was) && isElement(found.is)
      ? changedToken({ was: nameOf(found.was), is: nameOf(found.is) })
      : changedToken(found);
  if (token && /^(string_fragment|jsx_text)$/.test(String(token.was.kind())))
    return ofWords(token).map((words) => ({ rule, ...words }));
  if (token && /identifier$/.test(String(token.was.kind())) && (isUseOfImport || found.was.isLeaf())) {
    const [text, rewrite] = [token.was.text(), token.is.text()];
    return [
      {
        rule,
        text,
        rewrite,
        import: token.was.is('property_identifier') ? undefined : importsFor(after, rewrite, text),
      },
    ];
  }

  // An attribute is no pattern by itself.
  const ownerOf = (node: SgNode): SgNode => (node.is('jsx_attribute') ? node.ancestors().find(isElement)! : node);
  const pair = { was: ownerOf(found.was), is: ownerOf(found.is) };
  const holes = new Holes([pair.was], [pair.is]);
  const isWrapped = descendantsOf(pair.is).some((node) => isAlike(pair.was, node));
  const templates =
    isElement(pair.was) && isElement(pair.is) && !isWrapped
      ? ofElements(pair)
      : [holes.write(pair.was, true), holes.write(pair.is, false)];
  const [pattern, rewrite] = templates.map((text) =>
    withQuotes(text.includes('`') ? text : text.replace(/\s*\n\s*/g, ' '), "'"),
  ) as [string, string];
  const replacement = { rule, pattern, rewrite, import: importsFor(after, rewrite, pattern) };
  return pattern.length + rewrite.length <= MAX_LENGTH && bare(pattern) !== bare(rewrite) && !problemWith(replacement)
    ? [replacement]
    : [];
}
