import type TS from 'typescript';
import type { Refusal } from '../../result/reasons.js';
import type { Suggestion } from '../protocol.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { EditBuilder } from './edit-builder.js';
import { functionAt } from './return-type.js';

/** Removes `async`, and the `Promise` of the return type with it. */
export function suggestWithoutAsync(program: TypedProgram, at: TS.Node): Suggestion[] | Refusal {
  const fn = functionAt(at);
  const keyword = fn?.modifiers?.find(({ kind }) => kind === ts.SyntaxKind.AsyncKeyword);
  if (!fn || !keyword) return [];

  const gap = /^\s*/.exec(fn.getSourceFile().text.slice(keyword.end, keyword.end + 80))![0];
  const builder = new EditBuilder(program).replace(keyword, '', keyword.getStart(), keyword.end + gap.length);
  const promised = fn.type && ts.isTypeReferenceNode(fn.type) ? fn.type.typeArguments?.[0] : undefined;
  if (promised) builder.replace(fn.type!, promised.getText());
  return builder.build();
}
