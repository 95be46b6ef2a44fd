import { limitHeapGrowth, tuneV8 } from '../system/v8-flags.js';
import { serve } from '../system/worker.js';
import { Projects } from './projects.js';
import type { CompilerRequest } from './protocol.js';
import { listChoices, suggest } from './suggest/suggest.js';
import { typesInPlay } from './suggest/types-in-play.js';
import { attribute } from './verify/origins.js';
import { verify } from './verify/verify.js';

tuneV8();
let projects: Projects | undefined;

serve(async (request: CompilerRequest): Promise<unknown> => {
  limitHeapGrowth();
  projects ??= new Projects(request.root, request.configs);
  if (request.op === 'prepare') return projects.prepare(request.file);
  if (request.op === 'keep') return projects.closeAllBut(request.files);
  if (request.op === 'suggest') return suggest(projects, request);
  if (request.op === 'choices') return listChoices(projects, request);
  if (request.op === 'describe') return typesInPlay(projects, request);
  return request.op === 'verify' ? verify(projects, request) : attribute(projects, request);
});
