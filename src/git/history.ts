import type { Clone } from './clone.js';

export interface ChangedFile {
  /** Missing for a new file. */
  from?: { file: string; blob: string };
  /** Missing for a deleted file. */
  to?: { file: string; blob: string };
}

/** What changed from one commit to the next. */
export interface Step {
  parent: string;
  commit: string;
  changes: ChangedFile[];
}

const RAW = ['--raw', '-z', '--no-abbrev', '--find-renames', '--ignore-submodules=all', '--no-color'];

/** Reads the fields that `--raw -z` prints, with any commits' headers among them. */
function readSteps(fields: string[], steps: Step[] = []): Step[] {
  for (let at = 0; at < fields.length; at += 1) {
    const [first = '', second = '', before = '', after = '', status = ''] = fields[at]!.trim().split(' ');
    if (!first.startsWith(':')) {
      steps.push({ commit: first, parent: second, changes: [] });
      continue;
    }
    const oldName = fields[++at]!;
    const newName = /^[RC]/.test(status) ? fields[++at]! : oldName;
    steps.at(-1)!.changes.push({
      from: status === 'A' ? undefined : { file: oldName, blob: before },
      to: status === 'D' ? undefined : { file: newName, blob: after },
    });
  }
  return steps;
}

/** The way from earlier commits to `head`: along the base branch commit by commit, and from there in one step. */
export class History {
  /** The base branch's steps, as far back as they were asked for, by their parents. */
  private readonly after = new Map<string, Step>();
  private readonly routes = new Map<string, Promise<Step[]>>();
  private last: Promise<Step> | undefined;

  constructor(
    private readonly clone: Clone,
    private readonly baseCommit: string,
    private readonly head: string,
  ) {}

  private async direct(parent: string, commit: string): Promise<Step> {
    const fields = parent === commit ? [] : await this.clone.git.list(['diff', ...RAW, parent, commit]);
    return readSteps(fields, [{ parent, commit, changes: [] }])[0]!;
  }

  private async findRoute(start: string): Promise<Step[]> {
    const { clone, baseCommit, head } = this;
    const steps: Step[] = [];
    let commit = start;
    if (commit !== baseCommit && !this.after.has(commit)) {
      if (!(await clone.isAncestor(commit, baseCommit))) return [await this.direct(commit, head)];
      const range = `${commit}..${baseCommit}`;
      const log = readSteps(await clone.git.list(['log', '--first-parent', '-m', '--format=%H %P', ...RAW, range]));
      for (const step of log) this.after.set(step.parent, step);
      // It came in through a merge, as one does when a person pulls into the base branch.
      if (!this.after.has(commit)) {
        const merges = await clone.git.line(['rev-list', '--ancestry-path', range]);
        const later = new Set(merges.split('\n'));
        steps.push(await this.direct(commit, log.findLast((step) => later.has(step.commit))!.commit));
        commit = steps[0]!.commit;
      }
    }
    for (let step = this.after.get(commit); step; step = this.after.get(step.commit)) steps.push(step);
    return [...steps, await (this.last ??= this.direct(baseCommit, head))];
  }

  since(commit: string): Promise<Step[]> {
    if (!this.routes.has(commit)) this.routes.set(commit, this.findRoute(commit));
    return this.routes.get(commit)!;
  }
}
