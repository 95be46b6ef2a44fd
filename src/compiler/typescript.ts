import { createRequire } from 'node:module';
import type TS from 'typescript';

/** The TypeScript that this child was started for. Only the child's files may import this. */
export const ts = createRequire(import.meta.url)(process.env.NIGHTMEND_TYPESCRIPT!) as typeof TS;

/** As in tsc, comments that cannot affect a type are not parsed. TypeScript has this setting since 5.3. */
export const JSDOC_MODE = ts.JSDocParsingMode?.ParseForTypeErrors;
