import { isVue } from '../../frameworks/file-types.js';
import { lacksAssumption, refuse, type Refusal } from '../../result/reasons.js';
import { foldersAbove } from '../../system/files.js';
import { unique } from '../../system/lists.js';
import { isTestFile } from '../../system/test-files.js';
import type { Projects } from '../projects.js';
import type { Assessment, CompilerSetUp, Problem } from '../protocol.js';
import type { UnreadFile } from '../unread-files.js';
import { PUBLIC_TYPE } from '../visibility.js';
import { sourceName } from '../vue-script.js';
import { changedExports } from './exported-types.js';
import { suspectsAt } from './origins.js';
import type { ProgramPair } from './program-pair.js';

function checkFor({ templateChecks }: CompilerSetUp, { file, checker }: UnreadFile): string | undefined {
  // A build's config leaves the tests out.
  if (isTestFile(file)) return undefined;
  return templateChecks.find((check) => check.checker === checker && foldersAbove(file).includes(check.folder))
    ?.command;
}

function whyNotFor({ file, why, checker }: UnreadFile, isInferred: boolean): Refusal {
  const sees = `${file} can see this type, and the compiler cannot check that file, because ${why}.`;
  if (isInferred) return lacksAssumption('no-evidence', sees, 'no value of another type comes from there');
  return refuse(
    'no-evidence',
    checker ? `${sees} No check runs ${checker} on it.` : sees,
    'Leave this finding to a person.',
  );
}

/**
 * A change that other files can see needs every one of them checked. A package's users cannot be, so its exported types
 * stay. A component can, by its framework's checker on the result: the changes that need one are marked in `assessments`.
 * `visible` are the changes to the file that may matter outside it.
 */
export function checkUnreadUsers(
  projects: Projects,
  pair: ProgramPair,
  name: string,
  visible: number[],
  assessments: Assessment[],
): Problem[] {
  const { after, batch } = pair;
  const { sources, globals } = after.imports.reachOf(after.file(name)!);
  const isPublished = !isTestFile(name) && projects.repo.isInLibrary(name);
  const unread = projects.unread.usersOf(
    sources.map(({ fileName }) => sourceName(fileName)),
    globals,
  );
  if (!isPublished && unread.length === 0) return [];

  // What Vue's tools generate for a component is too large to compare.
  const changed = isVue(name)
    ? visible.map((index) => [index])
    : changedExports(pair, name).map((node) => {
        const suspects = suspectsAt(after, node, name, batch.changes).filter((index) => visible.includes(index));
        return suspects.length > 0 ? suspects : visible;
      });
  return changed.flatMap((suspects) => {
    // Finding out which of them is to blame takes many checks, which a proposal is not worth.
    const groups = suspects.every((index) => batch.changes[index]!.isProposed)
      ? suspects.map((index) => [index])
      : [suspects];
    if (isPublished) return groups.map((group) => ({ suspects: group, refusal: PUBLIC_TYPE }));
    // A type that comes from the values which the compiler saw is wrong if another arrives untyped, and no checker would say so.
    const isInferred = suspects.some((index) => assessments[index]!.typeLabel === 'inferred');
    const obstacle = unread.find((user) => isInferred || !(user.isUntyped || checkFor(projects.setUp, user)));
    if (obstacle) return { suspects, refusal: whyNotFor(obstacle, isInferred) };
    const checks = unread.flatMap((user) => checkFor(projects.setUp, user) ?? []);
    for (const assessment of suspects.map((index) => assessments[index]!))
      assessment.needsChecks = unique([...(assessment.needsChecks ?? []), ...checks]);
    return [];
  });
}
