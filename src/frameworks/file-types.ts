import path from 'node:path';
import type { CheckerName } from './checkers.js';

export interface FileType {
  /** A component's code lies in `<script>` blocks, which say what language they are in. */
  code: 'javascript' | 'typescript' | 'component';
  /** Whether nightmend lints and edits it. */
  isSwept: boolean;
  /** The program that checks its types. */
  checkedBy?: 'compiler' | CheckerName;
}

const JAVASCRIPT: FileType = { code: 'javascript', isSwept: true };
const TYPESCRIPT: FileType = { code: 'typescript', isSwept: true, checkedBy: 'compiler' };
const OTHER_COMPONENT: FileType = { code: 'component', isSwept: false };

/** Every type of file that can import a module, by its extension. */
const FILE_TYPES: Record<string, FileType> = {
  ...Object.fromEntries(['js', 'jsx', 'mjs', 'cjs'].map((extension) => [extension, JAVASCRIPT])),
  ...Object.fromEntries(['ts', 'tsx', 'mts', 'cts'].map((extension) => [extension, TYPESCRIPT])),
  vue: { code: 'component', isSwept: true, checkedBy: 'compiler' },
  svelte: { code: 'component', isSwept: true, checkedBy: 'svelte-check' },
  astro: { ...OTHER_COMPONENT, checkedBy: 'astro check' },
};

/** Documents, data, styles, media and other languages. Any other file with an extension may be some framework's component. */
const IMPORTS_NO_TYPES =
  /^(md|txt|rst|adoc|json[c5l]?|ya?ml|toml|lock|snap|map|patch|diff|csv|xml|html?|s?[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[to]tf|mp[34]|pdf|zip|gz|wasm|sh|sql|py|ipynb|go|rs|rb|php|java|kt|swift|cs|[ch](pp)?|ejs|hbs|template|example|bak|old|orig)$/;

export function fileTypeOf(file: string): FileType | undefined {
  const extension = path.extname(file).slice(1).toLowerCase();
  if (Object.hasOwn(FILE_TYPES, extension)) return FILE_TYPES[extension];
  return extension && !IMPORTS_NO_TYPES.test(extension) ? OTHER_COMPONENT : undefined;
}

/** Whether nightmend lints and edits files of this type. */
export function isSweptType(file: string): boolean {
  return fileTypeOf(file)?.isSwept ?? false;
}

export function isTypeScript(file: string): boolean {
  return fileTypeOf(file) === TYPESCRIPT;
}

/** Whether our compiler checks it. A component says only inside which language it is in. */
export function mayBeTyped(file: string): boolean {
  return fileTypeOf(file)?.checkedBy === 'compiler';
}

/** Its scripts stand beside markup, which can use their top-level names. */
export function isComponent(file: string): boolean {
  return isSweptType(file) && fileTypeOf(file)!.code === 'component';
}

export function isVue(file: string): boolean {
  return fileTypeOf(file) === FILE_TYPES.vue;
}

export function isSvelte(file: string): boolean {
  return fileTypeOf(file) === FILE_TYPES.svelte;
}
