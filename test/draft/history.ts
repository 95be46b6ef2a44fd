import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect } from 'vitest';
import { killDescendants } from '../../src/system/signals.js';
import { git, PROJECT, tryGit, writeFiles } from '../support/git.js';
import { BRANCH } from '../support/repo.js';
import * as code from './history-code.js';

const BASE = 'origin/main';
const DRAFT = `origin/${BRANCH}`;
const choose = (items, pick) => items[pick % items.length];

/** What people do to a repo, and what must hold after each night. */
export class History {
  counter = 0;
  personsCommits = new Set();
  personsLines = new Set();
  /** The labels of the fixes that must not come back. */
  declined = new Set();
  /** Those, and the ones that a person turned down in a way that nightmend may have had no means to see. */
  mayBeWithheld = new Set();
  /** Declined since the last night that could record it. */
  unrecorded = new Set();
  /** Whether the proposal's box was ticked last, and whether an untick of it has yet to be recorded. */
  isAccepted = false;
  isTakenBackUnrecorded = false;
  hasAmended = false;
  hasTagged = false;

  /** Which file reads the untyped functions. */
  usersFile = 'users0.ts';

  constructor(repo, isTyped) {
    this.repo = repo;
    this.isTyped = isTyped;
  }

  git = (...args) => tryGit(this.repo.desk, ...args);

  /** The text of each source file. */
  filesIn(ref) {
    const files = {};
    for (const row of (this.git('grep', '--null', '', ref, '--', 'file*') ?? '').split('\n').filter(Boolean)) {
      const [name, line] = row.slice(ref.length + 1).split('\0');
      files[name] = `${files[name] ?? ''}${line}\n`;
    }
    return files;
  }

  labelsIn(ref, test) {
    return Object.values(this.filesIn(ref)).flatMap(code.blocksOf).filter(test).map(code.labelOf);
  }

  mergedTree = () => this.git('merge-tree', '--write-tree', BASE, DRAFT);

  /** The fixes that the open draft would bring to the base. */
  async proposed() {
    if (!(await this.repo.draft())) return [];
    const onBase = this.labelsIn(BASE, code.isFixed);
    return this.labelsIn(this.mergedTree() ?? DRAFT, code.isFixed).filter((label) => !onBase.includes(label));
  }

  /** Each ticked box's own words, by the label that its link leads to. */
  async boxes() {
    const { body } = await this.repo.draft();
    const found = [...body.matchAll(/^- \[x\] .*?\/([0-9a-f]{40})\/(\S+?)#L(\d+)\).*(<!-- fix:.*-->)/gm)];
    expect(found.length).toBe(body.split('<!-- fix:').length - 1 - (body.match(/^- \[ \] .*<!-- fix:/gm)?.length ?? 0));
    const labelAt = (commit, file, line) => code.labelAt(this.git('show', `${commit}:${file}`), Number(line));
    // The sort of an import shares its label with the removal.
    const isLabelled = ([, commit]) => !this.git('log', '-1', '--format=%s', commit).includes('sort-imports');
    return new Map(
      found.filter(isLabelled).map(([, commit, file, line, words]) => [labelAt(commit, file, line), words]),
    );
  }

  decline(label) {
    if (!this.declined.has(label)) this.unrecorded.add(label);
    for (const labels of [this.declined, this.mayBeWithheld]) labels.add(label);
  }

  async turnDown(act) {
    const [listed, before] = [await this.boxes(), this.labelsIn(DRAFT, code.isFixed)];
    await act();
    const left = this.labelsIn((await this.repo.draft()) ? DRAFT : BASE, code.isFixed);
    for (const label of before.filter((other) => !left.includes(other)))
      if (listed.has(label)) this.decline(label);
      else this.mayBeWithheld.add(label);
  }

  /** A person gives up where git reports a conflict. */
  onDraft(act) {
    try {
      return this.repo.onDraft(act);
    } catch (error) {
      if (!error.status) throw error;
      this.git('reset', '--hard');
      return undefined;
    }
  }

  /** A branch's file with one function edited. */
  edited(ref, pick, edit) {
    const [file, text] = choose(Object.entries(this.filesIn(ref)), pick);
    const [header, ...blocks] = code.blocksOf(text);
    const chosen = choose(blocks, pick >> 2);
    return { [file]: code.textOf([header, ...blocks.map((block) => (block === chosen ? edit(block) : block))]) };
  }

  add(write, pick) {
    const files = this.filesIn(BASE);
    const file =
      Object.keys(files).find((name) => name.startsWith(`file${pick % 2}`)) ??
      `file${pick % 2}.${this.isTyped ? 'ts' : 'js'}`;
    const blocks = code.blocksOf(files[file] ?? code.HEADER);
    blocks.splice(1 + ((pick >> 2) % blocks.length), 0, write(`f${(this.counter += 1)}`, pick >> 1));
    this.repo.pushToBase({ [file]: code.textOf(blocks) });
  }

  /** A comment inside a function, or a file of a person's own. */
  personsChange(pick) {
    const line = `Mine ${(this.counter += 1)}.`;
    this.personsLines.add(line);
    return pick % 3 ? this.edited(DRAFT, pick, (block) => code.withComment(block, line)) : { [`${line}md`]: line };
  }

  endsWithFix = () => this.git('log', '-1', '--format=%s', DRAFT).startsWith('Fix');

  acts = {
    work: (pick) => this.add(code.named, pick),
    typed: (pick) => this.isTyped && this.add(pick % 3 ? code.untyped : code.imports, pick),
    renameUsers: () => (this.usersFile = `users${(this.counter += 1)}.ts`),
    loose: (pick) => this.add(code.loose, pick),
    lookAlike: (pick) => this.add(code.lookAlike, pick),
    editBeside: (pick) => this.repo.pushToBase(this.edited(BASE, pick, code.editBeside)),
    conflict: (pick) => this.repo.pushToBase(this.edited(BASE, pick, code.editFindingsLine)),
    rename: (pick) => this.repo.pushToBase(this.edited(BASE, pick, code.rename)),
    moveFile: (pick) => {
      const [file, text] = choose(Object.entries(this.filesIn(BASE)), pick);
      this.repo.pushToBase({ [file]: null, [file.replace('.', 'm.')]: text });
    },
    tag: () => ((this.hasTagged = true), this.repo.tag(`v2.0.${(this.counter += 1)}`)),
    loseState: () => this.repo.loseState(),
  };

  actsOnDraft = {
    commit: (pick) => this.personsCommits.add(this.repo.pushToDraft(this.personsChange(pick))),
    amend: (pick) => {
      const change = this.personsChange(pick);
      const amend = (run) => (
        writeFiles(this.repo.desk, change),
        run('add', '--all'),
        run('commit', '--amend', '--no-edit')
      );
      this.personsCommits.add(this.repo.onDraft(amend));
      this.hasAmended = true;
    },
    updateBranch: () => this.onDraft((run) => run('merge', BASE)),
    revert: () =>
      this.endsWithFix() &&
      this.turnDown(() => this.personsCommits.add(this.onDraft((run) => run('revert', '--no-edit', 'HEAD')))),
    drop: () => this.endsWithFix() && this.turnDown(() => this.onDraft((run) => run('reset', '--hard', 'HEAD^'))),
    untick: async (pick) => {
      const [label, words] = choose([...(await this.boxes())], pick) ?? [];
      if (!label) return;
      this.decline(label);
      await this.repo.untick(words);
    },
    toggleProposal: async () => {
      const [, mark] = /^- \[(.)\] .*<!-- proposal:/m.exec((await this.repo.draft()).body) ?? [];
      if (!mark) return;
      this.isAccepted = mark === ' ';
      this.isTakenBackUnrecorded = !this.isAccepted;
      await this.repo[this.isAccepted ? 'tick' : 'untick']('<!-- proposal:');
    },
    rewriteDescription: async () => {
      this.isAccepted ||= this.isTakenBackUnrecorded;
      await this.repo.editBody(() => 'Lint fixes, in my own words.');
      // The boxes went with it.
      for (const label of this.unrecorded) this.declined.delete(label);
    },
    close: async () => {
      // "Update branch" can put a listed fix into a look-alike. Closing still declines the fix that was listed.
      for (const label of (await this.boxes()).keys()) this.decline(label);
      await this.turnDown(() => this.repo.close());
    },
    merge: async (pick) => {
      if (!this.mergedTree()) return;
      // Squashing is the person's own choice to let go of those commits.
      if (pick % 2) for (const sha of this.repo.draftCommits()) this.personsCommits.delete(sha);
      await this.repo.merge(pick % 2 ? 'squash' : 'merge');
      if (pick % 3 === 0) this.repo.deleteBranch();
      git(this.repo.desk, 'fetch', '--quiet', '--prune');
    },
  };

  async act(name, pick) {
    if (name in this.acts) await this.acts[name](pick);
    else if (await this.repo.draft()) await this.actsOnDraft[name](pick);
  }

  /** The commits and lines of people that some branch holds. */
  personsWork() {
    if (this.personsCommits.size === 0) return [];
    const branches = this.git('for-each-ref', '--format=%(refname)', 'refs/remotes').split('\n');
    const held = `${this.git('rev-list', '--remotes')} ${this.git('grep', '-h', 'Mine', ...branches)}`;
    return [...this.personsCommits, ...this.personsLines].filter((work) => work && held.includes(work));
  }

  /** The exit code of one of the repo's own tools, on a commit or a tree. */
  runTool(ref, tool, ...args) {
    this.git('checkout', '--force', '--detach', BASE);
    this.git('read-tree', '-u', '--reset', ref);
    return spawnSync(path.join(PROJECT, 'node_modules/.bin', tool), args, { cwd: this.repo.desk }).status;
  }

  /** The team keeps the base green: its users of types follow, and its suppressions are what ESLint finds. */
  keepBaseGreen() {
    this.repo.onBase((run) => {
      for (const file of run('ls-files', 'users*', 'eslint-suppressions.json').split('\n').filter(Boolean))
        run('rm', file);
      writeFiles(this.repo.desk, { [this.usersFile]: code.usersOf(this.filesIn(BASE)) });
      spawnSync(path.join(PROJECT, 'node_modules/.bin/eslint'), ['--suppress-all'], { cwd: this.repo.desk });
      run('add', '--all');
      if (run('status', '--short')) run('commit', '--message=Suppress');
    });
  }

  /** `fault` kills a child process again and again, or cuts the night off from the forge at one of its writes, before or after the forge acts on it. */
  async runNight(fault) {
    const { repo } = this;
    let isCutOff = false;
    repo.forge.intercept = async (call) => {
      if (!isCutOff && call.step.startsWith(fault?.step) && (isCutOff = true) && fault.acts) await call.proceed();
      if (isCutOff) call.fail(400, 'Cut off');
    };
    const killing = fault?.kills && setInterval(() => killDescendants(fault.kills), 300);
    const night = await repo
      .runNight()
      .catch((error) => {
        if (!isCutOff && !killing) throw error;
      })
      .finally(() => clearInterval(killing));
    repo.forge.intercept = undefined;
    git(repo.desk, 'fetch', '--quiet', '--prune');
    return night;
  }

  /** Returns whether the night ran to its end. */
  async night(fault) {
    if (this.isTyped) this.keepBaseGreen();
    const before = { work: this.personsWork(), proposed: await this.proposed() };
    const night = await this.runNight(fault);
    const open = (await this.repo.forge.pulls()).filter(({ state }) => state === 'open');
    const isDone = night && !fault?.kills && night.draft.action !== 'paused';

    expect(this.personsWork(), "no person's change is lost").toEqual(before.work);
    expect(open.length, 'there is one draft').toBeLessThanOrEqual(1);

    // A night that paused or was cut off may not have taken out an unticked fix yet.
    const returned = (await this.proposed()).filter(
      (label) => this.declined.has(label) && (isDone || !before.proposed.includes(label)),
    );
    expect(returned, 'nothing declined returns').toEqual([]);
    const loose = this.isAccepted ? [] : this.labelsIn(BASE, code.isProposed);
    const unaccepted = (await this.proposed()).filter(
      (label) => loose.includes(label) && (isDone || !before.proposed.includes(label)),
    );
    expect(unaccepted, 'no edit is made that nobody accepted').toEqual([]);
    if (fault?.kills) {
      const left = await this.proposed();
      const holds = (label) => this.labelsIn(BASE, code.hasFinding).includes(label) && !this.mayBeWithheld.has(label);
      expect(
        before.proposed.filter((label) => holds(label) && !left.includes(label)),
        'a dying tool costs no fix',
      ).toEqual([]);
    }
    if (!night || fault?.kills) return false;

    const merged = open.length > 0 ? this.mergedTree() : BASE;
    if (isDone) {
      this.unrecorded.clear();
      this.isTakenBackUnrecorded = false;
      const waiting = night.proposals.filter(({ accepted }) => !accepted).map(({ id }) => id);
      const flagged = night.findings
        .filter(({ status, reason }) => status === 'flagged' && reason !== 'declined')
        .filter(({ file, proposal }) => file.startsWith('file') && !waiting.includes(proposal));
      // A tag takes the files that have not changed since out of the night's scope.
      const left = this.hasTagged ? [] : this.labelsIn(merged, code.hasFinding);
      const withheld = [...flagged, ...left.filter((label) => !this.mayBeWithheld.has(label))];
      expect(withheld, 'nothing else is withheld').toEqual([]);
    }

    // nightmend may not revert an amended commit, nor push while it is paused, so it warns.
    const said = open.flatMap(({ body, comments }) => (isDone ? body : comments)).join();
    const isWarned = (this.hasAmended || !isDone) && said.includes('Do not merge');
    const behaviourIn = (ref) => Object.values(this.filesIn(ref)).map(code.behaviourOf);
    if (merged && !isWarned) expect(behaviourIn(merged), 'the merge behaves like the base').toEqual(behaviourIn(BASE));
    for (const tool of this.isTyped && isDone && !isWarned && merged !== BASE ? ['eslint', 'tsc'] : [])
      if (this.runTool(merged, tool) !== 0)
        expect(this.runTool(BASE, tool), `${tool} fails on the merge, and on the base`).not.toBe(0);
    return true;
  }
}
