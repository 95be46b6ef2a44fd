import { createRequire } from 'node:module';
import type { Span } from './ast.js';

export interface Scripts {
  spans: Span[];
  /** The component with all but its scripts blanked out, so that offsets stay those of the file. */
  code: string;
  language: string | undefined;
}

/** The `<script>` blocks of a single-file component, as Vue's own parser finds them. */
export function scriptsOf(text: string): Scripts {
  const { baseParse, NodeTypes } = createRequire(import.meta.url)(
    '@vue/compiler-core',
  ) as typeof import('@vue/compiler-core');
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
