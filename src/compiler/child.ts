import { limitHeapGrowth, tuneV8 } from '../system/v8-flags.js';
import { serve } from '../system/worker.js';
import { Projects } from './projects.js';
import type { CompilerRequest, CompilerSetUp } from './protocol.js';
import { listChoices, suggest } from './suggest/suggest.js';
import { typesInPlay } from './suggest/types-in-play.js';
import { findTooDeep } from './too-deep.js';
import { attribute } from './verify/origins.js';
import { verify } from './verify/verify.js';

tuneV8();
let projects: Projects | undefined;

function answer(projects: Projects, request: CompilerRequest): unknown {
  if (request.op === 'prepare') return projects.prepare(request.file);
  if (request.op === 'keep') return projects.closeAllBut(request.files);
  if (request.op === 'suggest') return suggest(projects, request);
  if (request.op === 'choices') return listChoices(projects, request);
  if (request.op === 'describe') return typesInPlay(projects, request);
  return request.op === 'verify' ? verify(projects, request) : attribute(projects, request);
}

serve(async (request: CompilerRequest, setUp: CompilerSetUp): Promise<unknown> => {
  limitHeapGrowth();
  projects ??= new Projects(setUp);
  try {
    return answer(projects, request);
  } catch (error) {
    // One file that overflows the stack must not cost its whole project.
    if (!(error instanceof RangeError) || projects.repo.tooDeep.size > 0) throw error;
    projects = new Projects(setUp, findTooDeep(setUp));
    return answer(projects, request);
  }
});
