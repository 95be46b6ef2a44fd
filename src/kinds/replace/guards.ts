import globals from 'globals';
import type { JudgeContext } from '../../changes/context.js';
import type { FileChange } from '../../changes/edited-file.js';
import { doesNotParse } from '../../changes/refusals.js';
import type { Assumption } from '../../result/proposal.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import type { Change } from '../../syntax/function-change.js';
import type { Source } from '../../syntax/source.js';
import { checkCompiledText } from '../body/compiled-text.js';
import { checkHandedOut } from '../body/handed-out.js';
import { checkRuntime } from '../body/new-features.js';
import { checkPointless } from '../body/pointless-edits.js';
import { checkCodeChanged, checkEarlyUse, checkTypeEscapes } from '../body/static-checks.js';
import { checkSvelte } from '../body/svelte.js';
import { checkTopLevel } from '../body/top-level.js';
import { alone } from './alone.js';
import { checkDroppedGuard } from './dropped-guards.js';

const QUIETS: Assumption = {
  code: 'quiets',
  effect: 'quiets',
  sentence: 'The code still does what the rule warned of.',
};

/** In JavaScript no compiler says that a name is missing, and the repo's linter may not either. */
function checkUndeclaredNames({ before, after }: Change): Refusal | undefined {
  const undeclared = ({ scopes }: Source): string[] =>
    scopes.globalScope!.through.map(({ identifier }) => identifier.name);
  if (before.source.isTyped) return undefined;
  const known = new Set(undeclared(before.source));
  const name = undeclared(after.source).find(
    (each) => !known.has(each) && !(each in globals['shared-node-browser']) && !(each in globals.builtin),
  );
  return name === undefined
    ? undefined
    : refuse('unsafe-edit', `The edit uses ${name}, which this file neither declares nor imports.`, 'Import it.');
}

/** What is refused at any site, whatever the owner accepts. A replacement says itself what it changes. */
export function checkAlone({ member, before }: FileChange, { oldestRuntimeOf }: JudgeContext): Refusal | undefined {
  const change = alone(member, before.source);
  if (change instanceof Error) return doesNotParse(change.message);
  const always = checkEarlyUse(change) ?? checkPointless(change) ?? checkSvelte(change) ?? checkUndeclaredNames(change);
  if (always || member.proposed?.origin === 'config') return always;
  return (
    checkTypeEscapes(change) ??
    checkDroppedGuard(change) ??
    (!member.proposed?.isCompared
      ? undefined
      : (checkCompiledText(change) ?? checkHandedOut(change) ?? checkTopLevel(change))) ??
    (member.proposed?.replacement ? undefined : checkRuntime(change, oldestRuntimeOf?.(before.source.file)))
  );
}

export function checkQuieting({ member, before }: FileChange): Refusal | undefined {
  const refusal = checkCodeChanged(alone(member, before.source) as Change);
  return refusal && { ...refusal, assumption: QUIETS };
}
