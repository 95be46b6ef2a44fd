import path from 'node:path';
import type TS from 'typescript';
import { fileTypeOf } from '../frameworks/file-types.js';
import type { CompilerSetUp } from './protocol.js';
import { ts } from './typescript.js';

/** The compiler recurses, and Node's stack holds about twice as many levels. */
const MAX_DEPTH = 500;

function isTooDeep(file: string): boolean {
  try {
    const depthOf = (node: TS.Node, depth: number): boolean | undefined =>
      depth > MAX_DEPTH || ts.forEachChild(node, (child) => depthOf(child, depth + 1));
    return depthOf(ts.createSourceFile(file, ts.sys.readFile(file) ?? '', ts.ScriptTarget.ESNext), 0) ?? false;
  } catch (error) {
    return error instanceof RangeError;
  }
}

/** The absolute paths of the scripts that are nested too deeply for the compiler. */
export function findTooDeep({ root, files }: CompilerSetUp): Set<string> {
  const scripts = files.filter((file) => (fileTypeOf(file)?.code ?? 'component') !== 'component');
  return new Set(scripts.map((file) => path.join(root, file)).filter(isTooDeep));
}
