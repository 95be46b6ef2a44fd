import type { Compiler } from '../compiler/compiler.js';
import type { Texts } from '../compiler/protocol.js';
import type { Policy } from '../config/schema.js';
import type { Grader } from '../evidence/grader.js';
import type { IgnoredWords } from '../project/ignored-words.js';
import type { OldestRuntime } from '../project/oldest-runtime.js';
import type { Finding } from '../result/finding.js';
import type { ProposalFacts, Replacement } from '../result/proposal.js';
import type { Refusal } from '../result/reasons.js';
import type { Formatter } from '../sources/formatter/formatter.js';
import type { Linters } from '../sources/linters.js';
import type { FileState } from './change-set.js';
import type { Bounds } from './fence.js';

/** The settings that a verdict depends on. They are plain data, because the verdict cache's key holds them. */
export interface JudgeOptions extends Bounds {
  /** Rules whose own fixer needs no comparison. */
  trustedRules: string[];
  flagOnlyRules: string[];
  policy?: Policy;
  /** The owner's own. */
  replacements?: Replacement[];
}

export interface JudgeTools {
  linters: Linters;
  formatter: Formatter;
  grader: Grader;
  compiler: Compiler;
  /** The words that only files which git ignores hold. */
  ignoredWords?: IgnoredWords;
  oldestRuntimeOf?(file: string): OldestRuntime;
}

export interface JudgeContext extends JudgeOptions, JudgeTools {
  isDeclined(finding: Finding): boolean;
  isAccepted(proposal: ProposalFacts): boolean;
  /** How many changed lines the limits have room for. */
  room: number;
  /** Refuses changed lines that the limits have no room for. */
  checkRoom(lines: number, isInDraft?: boolean): Refusal | undefined;
}

/** The repo's files as they are now, with the fixes accepted so far. */
export interface RepoView {
  /** Nothing for a file that may not be edited. */
  editable(file: string): Promise<FileState | undefined>;
  /** Those of some files that ESLint lints. They need not be among tonight's. */
  linted(files: string[]): Promise<FileState[]>;
  changedTexts(): Texts;
  /** Has typed lint rules forget the texts of refused changes. */
  showCurrentTexts(): void;
  nextBatch(): number;
}
