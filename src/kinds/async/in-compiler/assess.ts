import type TS from 'typescript';
import { hasBody } from '../../../compiler/nodes.js';
import type { Assessment, BatchChange } from '../../../compiler/protocol.js';
import { ts } from '../../../compiler/typescript.js';
import { editedNodes } from '../../../compiler/verify/edited-sites.js';
import type { ProgramPair } from '../../../compiler/verify/program-pair.js';
import { refuse, type Refusal } from '../../../result/reasons.js';
import { applyEdits, type Edit } from '../../../syntax/edits.js';
import { whyAsyncMatters } from './async-callers.js';

/** Types are not judged in this kind of change, so it must be the one that drops `async` and its `Promise`, and no more. */
export function assess(pair: ProgramPair, change: BatchChange): Assessment | Refusal {
  const { before } = pair;
  const keywords = editedNodes(pair, change, (node): node is TS.Node => node.kind === ts.SyntaxKind.AsyncKeyword);
  const functions = keywords.map(({ parent }) => parent).filter(hasBody);
  const why = functions.map((fn) => whyAsyncMatters(before, fn)).find(Boolean);
  if (why) return why;
  const expected = [
    ...keywords.map((keyword) => ({ ...before.placeOf(keyword)!, text: '' })),
    ...functions.flatMap(({ type }) => {
      const promised = type && ts.isTypeReferenceNode(type) ? type.typeArguments?.[0] : undefined;
      return promised ? { ...before.placeOf(type!)!, text: promised.getText() } : [];
    }),
  ];
  const isExpected = Object.entries(change.edits).every(([file, edits]) => {
    const tight = (own: Edit[]): string => applyEdits(before.textOf(before.file(file)!), own).replace(/[\s;,]/g, '');
    return tight(edits) === tight(expected.filter((edit) => edit.file === file));
  });
  return keywords.length > 0 && isExpected
    ? {}
    : refuse(
        'unsafe-edit',
        'The edit must remove `async` and its `Promise`, and no more.',
        'Make one change in a call.',
      );
}
