import { createRequire } from 'node:module';
import type { TemplateChildNode } from '@vue/compiler-core';

export interface Scripts {
  spans: { start: number; end: number }[];
  /** The component with all but its scripts blanked out, so that offsets stay those of the file. */
  code: string;
  language: string | undefined;
}

function vueParser(): typeof import('@vue/compiler-core') {
  return createRequire(import.meta.url)('@vue/compiler-core') as typeof import('@vue/compiler-core');
}

/** The `<script>` blocks of a single-file component, as Vue's own parser finds them. */
export function scriptsOf(text: string): Scripts {
  const { baseParse, NodeTypes } = vueParser();
  const blocks = baseParse(text, { parseMode: 'sfc', onError: () => undefined })
    .children.filter((node) => node.type === NodeTypes.ELEMENT)
    .filter(({ tag }) => tag === 'script');
  const spans = blocks.flatMap(({ innerLoc: at }) => (at ? { start: at.start.offset, end: at.end.offset } : []));
  const [language] = blocks
    .flatMap(({ props }) => props)
    .flatMap((prop) => (prop.type === NodeTypes.ATTRIBUTE && prop.name === 'lang' ? (prop.value?.content ?? []) : []));
  const blank = (from: number, to?: number): string => text.slice(from, to).replace(/[^\r\n]/g, ' ');
  const code = spans.map(({ start, end }, index) => blank(spans[index - 1]?.end ?? 0, start) + text.slice(start, end));
  return { spans, code: code.join('') + blank(spans.at(-1)?.end ?? 0), language };
}

const WRITING_ATTRIBUTE = /(?:(?:@|v-on|v-model)[^\s=]*|\.sync|[\s:(]ref)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)/g;

/** Tells whether a component's template may assign to a name. It reads the text, so it errs towards yes. */
export function assignmentsInTemplate({
  text,
  scripts,
}: {
  text: string;
  scripts: { start: number; end: number }[];
}): (name: string) => boolean {
  const template = [...scripts, { start: text.length }]
    .map(({ start }, index) => text.slice(scripts[index - 1]?.end ?? 0, start))
    .join('\n');
  const values = Array.from(template.matchAll(WRITING_ATTRIBUTE), ([attribute, value]) =>
    // A handler that is one name is called.
    /^(@|v-on)/.test(attribute) && !/[=+-]|\b(of|in)\b/.test(value!) ? '' : value,
  ).join('\n');
  return (name) => {
    const word = `(?<![\\w$.])${name.replaceAll('$', '\\$&')}(?![\\w$])`;
    const assigned = new RegExp(`(\\+\\+|--)\\s*${word}|${word}\\s*(\\+\\+|--|[-+*/%&|^?]*=(?![="'>]))`);
    return assigned.test(template) || new RegExp(`${word}(?!\\s*[.(])`).test(values);
  };
}

/** The tags that have `ref="name"` in a component's template. Inside `v-for` a ref is a list, which counts as no tag. */
export function tagsWithRef(text: string, name: string): (string | undefined)[] {
  const { baseParse, NodeTypes } = vueParser();
  const search = (nodes: TemplateChildNode[], isInLoop: boolean): (string | undefined)[] =>
    nodes.flatMap((node) => {
      if (node.type !== NodeTypes.ELEMENT) return [];
      const isRepeated =
        isInLoop || node.props.some((prop) => prop.type === NodeTypes.DIRECTIVE && prop.name === 'for');
      const hasRef = node.props.some(
        (prop) => prop.type === NodeTypes.ATTRIBUTE && prop.name === 'ref' && prop.value?.content === name,
      );
      return [...(hasRef ? [isRepeated ? undefined : node.tag] : []), ...search(node.children, isRepeated)];
    });
  return search(baseParse(text, { parseMode: 'sfc', onError: () => undefined }).children, false);
}

/** Whether a component keeps its template or script in another file, or writes its template in another language than HTML. */
export function hasForeignBlock(text: string): boolean {
  return /^<(template\b[^>]*\slang=(?!["']?html)|(template|script)\b[^>]*\ssrc=)/m.test(text);
}

/** The names that a component's template and styles may use, in each of the spellings that Vue accepts. */
export function namesOutsideScripts(text: string): Set<string> {
  const { spans } = scriptsOf(text);
  const markup = [...spans, { start: text.length }]
    .map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start))
    .join('\n')
    .replace(
      /<style\b[^]*?<\/style>/g,
      (style) => style.match(/v-bind\s*\(("[^"]*"|'[^']*'|[^;\n])*/g)?.join(' ') ?? '',
    )
    .replace(/\sclass="[^"]*"/g, '');
  const words = markup.match(/[\p{ID_Continue}$]+(-[\p{ID_Continue}$]+)*/gu) ?? [];
  const camel = words.map((word) => word.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()));
  return new Set([
    ...words.flatMap((word) => word.split('-')),
    ...camel,
    ...camel.map((word) => word[0]!.toUpperCase() + word.slice(1)),
  ]);
}
