import type TS from 'typescript';
import { descendants, hasModifier, isAnyKeyword, isCast, isCaughtError, unwrap } from '../../../compiler/nodes.js';
import { anyReceivers } from '../../../compiler/outflows.js';
import type { Assessment, BatchChange } from '../../../compiler/protocol.js';
import { demandedType } from '../../../compiler/suggest/demanded-types.js';
import { containsAny, countAny, isUnknown } from '../../../compiler/type-facts.js';
import { partAt, siteOf, type TypeSite } from '../../../compiler/type-sites.js';
import { ts } from '../../../compiler/typescript.js';
import {
  editedNodes,
  holderAfter,
  holderType,
  isMoved,
  isRespelt,
  isWhollyWritten,
  printed,
  writtenSites,
} from '../../../compiler/verify/edited-sites.js';
import { checkIgnoredSources } from '../../../compiler/verify/ignored-sources.js';
import type { ProgramPair } from '../../../compiler/verify/program-pair.js';
import { isPublic, PUBLIC_TYPE } from '../../../compiler/visibility.js';
import type { TypeLabel } from '../../../result/fix-labels.js';
import type { Assumption } from '../../../result/proposal.js';
import { refuse, type Refusal } from '../../../result/reasons.js';
import { isTestFile } from '../../../system/test-files.js';
import { checkOtherTypes, checkReturnTypes } from './assess-signature.js';
import { isInNewInterface, labelOf, NARROWS_EXPORT, ONLY_MOVES } from './labels.js';

const LEAVE = 'Leave this finding to a person.';

const UNCHECKED_CLAIM = refuse(
  'needs-decision',
  'The value arrives untyped, so nothing would check this type. An unchecked type is allowed only for a caught error, in a test, or where the code hands the value to that type.',
  LEAVE,
);

/** Whether the code already hands the value to the type that the change writes, so that the claim says nothing new. */
function isDemanded({ before, after }: ProgramPair, removed: TS.TypeNode[], { node }: TypeSite): boolean {
  const written = printed(after, after.checker.getTypeFromTypeNode(node));
  return removed.some((keyword) => {
    const type = demandedType(before, siteOf(keyword)!);
    return type && printed(before, type) === written;
  });
}

/** Says how much is known of the types that a change wrote, or why a maintainer would not keep them. */
export function assess(pair: ProgramPair, change: BatchChange): Assessment | Refusal {
  const { before, after } = pair;
  const labels = new Set<TypeLabel>();
  const assumed: Assumption[] = [];
  const removed = editedNodes(pair, change, isAnyKeyword).filter((keyword) => !isRespelt(pair, keyword));
  for (const keyword of removed) {
    if (isPublic(before, keyword)) return PUBLIC_TYPE;
    if (ts.findAncestor(keyword, (node) => hasModifier(node, ts.ModifierFlags.Ambient)))
      return refuse('no-evidence', 'The type describes code that the compiler cannot see.', LEAVE);
    const site = siteOf(keyword);

    const now = site && holderAfter(pair, site.holder);
    if (!site || !now)
      return refuse('needs-decision', 'No value has this type, so nothing can confirm another.', LEAVE);
    const part = ts.isCallOrNewExpression(site.holder) ? undefined : partAt(after, site, now.type);
    const count = countAny(before, holderType(before, site.holder));
    if (part ? containsAny(after, part) : count > 0 && countAny(after, now.type) >= count) return ONLY_MOVES;
    if (isUnknown(now.type) && now.holder && anyReceivers(after, now.holder).length > 0) return ONLY_MOVES;
    labels.add(isUnknown(now.type) ? 'unknown' : 'inferred');
  }

  const keptCasts = new Set(
    editedNodes(pair, change, ts.isTypeNode)
      .map((node) => siteOf(node)?.holder)
      .filter((holder) => holder && isCast(holder) && descendants(holder.type, isAnyKeyword).length === 0)
      .map((cast) => pair.counterpart(unwrap((cast as TS.AsExpression).expression))),
  );
  for (const site of writtenSites(pair, change)) {
    const { holder } = site;
    if (isInNewInterface(pair, holder)) continue;
    // Another spelling of a type, such as `T[]` for `Array<T>`, says nothing new.
    const isNewCast = isCast(holder) && !keptCasts.has(unwrap(holder.expression));
    const isNewType =
      !isCast(holder) &&
      !ts.isPropertySignature(holder) &&
      isWhollyWritten(pair, change, site) &&
      !isMoved(pair, change, site);
    if (removed.length === 0 && !isNewCast && !isNewType) continue;
    const label = labelOf(
      pair,
      site,
      removed.some((keyword) => isCast(siteOf(keyword)!.holder)),
    );
    if (removed.length === 0 && (label === 'inferred' || label === NARROWS_EXPORT) && !isNewCast) continue;
    if (label === NARROWS_EXPORT && change.claimsType) {
      labels.add('claimed');
      continue;
    }
    if (typeof label !== 'string' && !(change.isProposed && label.assumption)) return label;
    if (typeof label !== 'string') assumed.push(label.assumption!);
    labels.add(typeof label === 'string' ? label : 'unknown');
    const isOnCaughtError =
      isCast(holder) && isCaughtError(after.symbolOf(unwrap(holder.expression))?.valueDeclaration);
    if (label !== 'claimed' || isOnCaughtError) continue;
    if (!isTestFile(after.nameOf(holder)) && !change.claimsType && !isDemanded(pair, removed, site))
      return UNCHECKED_CLAIM;
  }
  const typeLabel = (['claimed', 'unknown', 'inferred'] as const).find((label) => labels.has(label));
  const weakened = checkReturnTypes(pair, change) ?? (removed.length > 0 ? checkOtherTypes(pair, change) : undefined);
  return weakened ?? checkIgnoredSources(pair, change) ?? { typeLabel, assumed };
}
