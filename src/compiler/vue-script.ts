import { createRequire } from 'node:module';
import type { VirtualCode } from '@vue/language-core';
import type TS from 'typescript';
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
  /** Pieces of the component that stand unchanged in `text`, the longest first. */
  pieces: { source: number; served: number; length: number }[];
}

/** TypeScript resolves an import of `./a.vue` to this name by itself. */
export const servedName = (file: string): string => (file.endsWith('.vue') ? `${file}.ts` : file);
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
      pieces: pieces.sort((a, b) => b.length - a.length),
    };
    plugin.disposeVirtualCode?.(file, root);
    return script;
  };
}

export function translateOffset({ pieces }: VueScript, offset: number, from: 'source' | 'served'): number | undefined {
  const piece = pieces.find((candidate) => candidate[from] <= offset && offset <= candidate[from] + candidate.length);
  return piece && piece[from === 'source' ? 'served' : 'source'] + offset - piece[from];
}
