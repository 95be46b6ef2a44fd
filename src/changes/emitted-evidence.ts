import type { EmitRule } from '../compiler/protocol.js';
import type { Kind } from './kind.js';

/** Evidence from the compiler: the files emit the same JavaScript, but for what the rule allows. */
export function byEmittedCode(rule: EmitRule): Kind['evidence'] {
  return async (batch, { compiler }) => {
    const { evidence, problems } = await compiler.ask('emit', batch.firstFile, { ...batch.request, rule });
    return { gradings: evidence.map((grade) => ({ evidence: grade })), problems };
  };
}
