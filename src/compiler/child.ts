import { serve } from '../system/worker.js';
import { Projects } from './projects.js';
import type { CompilerRequest } from './protocol.js';
import { suggest } from './suggest/suggest.js';
import { attribute } from './verify/origins.js';
import { verify } from './verify/verify.js';

let projects: Projects | undefined;

serve(async (request: CompilerRequest): Promise<unknown> => {
  projects ??= new Projects(request.root, request.configs);
  if (request.op === 'prepare') return projects.prepare(request.file);
  if (request.op === 'suggest') return suggest(projects, request);
  return request.op === 'verify' ? verify(projects, request) : attribute(projects, request);
});
