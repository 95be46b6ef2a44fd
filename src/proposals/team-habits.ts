import { existsSync } from 'node:fs';
import path from 'node:path';
import { isSweptType } from '../frameworks/file-types.js';
import type { Proposal } from '../result/proposal.js';
import { readSource } from '../workspace/read-source.js';

const VOID_BEFORE_CALL = /(^|[{;]|=>)\s*void\s+[\w$.]+\(/m;
const COMMENT_IN_EMPTY_BLOCK = /(\)|=>|catch|else|finally)\s*\{\s*(\/\*(?:(?!\*\/)[^])*\*\/|\/\/.*)\s*\}/;

/** An edit that only quiets a rule is offered only where the repo's own code already has it. */
export function isWrittenByTeam({ example }: Pick<Proposal, 'example'>, root: string, tracked: string[]): boolean {
  const habit =
    example.after.split('void').length > example.before.split('void').length
      ? VOID_BEFORE_CALL
      : COMMENT_IN_EMPTY_BLOCK;
  return tracked.filter(isSweptType).some((file) => {
    const { whole = '', why } = existsSync(path.join(root, file)) ? readSource(root, file) : {};
    return !why && habit.test(whole);
  });
}
