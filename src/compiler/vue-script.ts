import { createRequire } from 'node:module';
import type { VirtualCode } from '@vue/language-core';
import type TS from 'typescript';
import { isVue } from '../frameworks/file-types.js';
import type { Span } from '../syntax/ast.js';
import { ts } from './typescript.js';

type VueTools = typeof import('@vue/language-core');

/** The plugin has this, but its declaration is in a package that only editors need. */
interface ScriptProvider {
  typescript: { getServiceScript(root: VirtualCode): { code: VirtualCode; scriptKind: TS.ScriptKind } };
}

/** A component as TypeScript, the way vue-tsc sees it, with its template as code. */
export interface VueScript {
  text: string;
  kind: TS.ScriptKind;
  /** Pieces of the component that stand unchanged in `text`, in its order. */
  pieces: { source: number; served: number; length: number }[];
}

/** TypeScript resolves an import of `./a.vue` to this name by itself. */
export const servedName = (file: string): string => (isVue(file) ? `${file}.ts` : file);
export const isServedComponent = (file: string): boolean => file !== sourceName(file);
export const sourceName = (file: string): string => file.replace(/(?<=\.vue)\.ts$/, '');

export function vueTranslator(
  configFile: string,
  options: TS.CompilerOptions,
): (file: string, text: string) => VueScript {
  const vue = createRequire(import.meta.url)('@vue/language-core') as VueTools;
  const { vueOptions } = vue.createParsedCommandLine(ts, ts.sys, configFile);
  const plugin = vue.createVueLanguagePlugin<string>(ts, options, vueOptions, (name) => name);
  return (file, text) => {
    const snapshot = ts.ScriptSnapshot.fromString(text);
    const root = plugin.createVirtualCode!(file, 'vue', snapshot, { getAssociatedScript: () => undefined })!;
    const { code, scriptKind } = (plugin as unknown as ScriptProvider).typescript.getServiceScript(root);
    const pieces = code.mappings.flatMap(({ sourceOffsets, generatedOffsets, lengths }) =>
      lengths.map((length, index) => ({ source: sourceOffsets[index]!, served: generatedOffsets[index]!, length })),
    );
    const script = {
      text: code.snapshot.getText(0, code.snapshot.getLength()),
      kind: scriptKind,
      pieces: pieces.filter(({ length }) => length > 0).sort((a, b) => a.served - b.served || a.length - b.length),
    };
    plugin.disposeVirtualCode?.(file, root);
    return script;
  };
}

export function toSourceOffset({ pieces }: VueScript, offset: number): number | undefined {
  let [low, high] = [0, pieces.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (pieces[middle]!.served <= offset) low = middle + 1;
    else high = middle;
  }
  const piece = pieces[low - 1];
  return piece && offset <= piece.served + piece.length ? piece.source + offset - piece.served : undefined;
}

/** Every part of the generated code that stands for a part of the component. */
export function toServedSpans({ pieces }: VueScript, { start, end }: Span): Span[] {
  return pieces
    .filter(({ source, length }) => source <= end && start <= source + length)
    .map(({ source, served, length }) => ({
      start: served + Math.max(start - source, 0),
      end: served + Math.min(end - source, length),
    }));
}

/** Generated code repeats names and types of the script. The longest piece is the script itself. */
export function toServedOffset({ pieces }: VueScript, offset: number): number | undefined {
  const [piece] = pieces
    .filter(({ source, length }) => source <= offset && offset < source + length)
    .sort((a, b) => b.length - a.length);
  return piece && piece.served + offset - piece.source;
}
