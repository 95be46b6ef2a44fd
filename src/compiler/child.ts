import { limitHeapGrowth, tuneV8 } from '../system/v8-flags.js';
import { serve } from '../system/worker.js';
import { shapesAt } from './declared-shapes.js';
import { doubtedPrimitives } from './primitives.js';
import { Projects } from './projects.js';
import type { CompilerRequest, CompilerSetUp, Operations } from './protocol.js';
import { listCauses, listChoices, suggest } from './suggest/suggest.js';
import { typesInPlay } from './suggest/types-in-play.js';
import { findTooDeep } from './too-deep.js';
import { checkEmit } from './verify/compare-emit.js';
import { attribute } from './verify/origins.js';
import { verify } from './verify/verify.js';

tuneV8();
let projects: Projects | undefined;

const ANSWERS: { [Op in keyof Operations]: (projects: Projects, request: Operations[Op]['request']) => unknown } = {
  prepare: (projects, { file }) => projects.prepare(file),
  keep: (projects, { files }) => projects.closeAllBut(files),
  suggest,
  choices: listChoices,
  causes: listCauses,
  describe: typesInPlay,
  shapes: shapesAt,
  doubtedPrimitives,
  emit: checkEmit,
  verify,
  attribute,
};

function answer<Op extends keyof Operations>(
  projects: Projects,
  request: { op: Op } & Operations[Op]['request'],
): unknown {
  return ANSWERS[request.op](projects, request);
}

serve(async (request: CompilerRequest, setUp: CompilerSetUp): Promise<unknown> => {
  limitHeapGrowth();
  projects ??= new Projects(setUp);
  try {
    return await answer(projects, request);
  } catch (error) {
    // One file that overflows the stack must not cost its whole project.
    if (!(error instanceof RangeError) || projects.repo.tooDeep.size > 0) throw error;
    projects = new Projects(setUp, findTooDeep(setUp));
    return answer(projects, request);
  }
});
