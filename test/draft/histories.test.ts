import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/git.js';
import { BRANCH, createRepo, fixable } from '../support/repo.js';

const HISTORIES = Number(process.env.HISTORIES ?? (process.env.SLOW_TESTS ? 20 : 2));

/** A repo's story, with what people did to it. Each function has one finding, so its name stands for its fix. */
class History {
  functions = 0;
  humanCommits = new Set();
  declined = new Set();

  constructor(repo) {
    this.repo = repo;
  }

  /** The fixes that the open draft shows to a person. */
  async listed() {
    return [...((await this.repo.draft())?.body ?? '').matchAll(/^- \[x\] .* in `(\w+)`/gm)].map(([, name]) => name);
  }

  fixedIn(ref) {
    const lines = this.repo.look('grep', '--extended-regexp', "^    return 'f[0-9]+", ref) ?? '';
    return [...lines.matchAll(/'(f\d+)/g)].map(([, name]) => name);
  }

  async decline(act) {
    const listed = await this.listed();
    await act();
    const left = (await this.repo.draft()) ? this.fixedIn(`origin/${BRANCH}`) : [];
    for (const name of listed) if (!left.includes(name)) this.declined.add(name);
  }

  /** A person gives up where git reports a conflict. */
  onDraft(act) {
    try {
      return this.repo.onDraft(act);
    } catch (error) {
      if (!error.status) throw error;
      this.repo.look('reset', '--hard');
      return undefined;
    }
  }

  work(pick) {
    const file = `file${pick % 3}.js`;
    const text = this.repo.look('show', `origin/main:${file}`);
    this.repo.pushToBase({
      [file]: `${text === undefined ? '' : `${text}\n`}// Apart.\n${fixable(`f${(this.functions += 1)}`)}`,
    });
  }

  acts = {
    work: (pick) => this.work(pick),
    conflict: (pick) => {
      const file = `file${pick % 3}.js`;
      const text = this.repo.look('show', `origin/main:${file}`);
      if (text) this.repo.pushToBase({ [file]: `${text.replace(/(if \(a\) +return) /, '$1  ')}\n` });
    },
    tag: (pick) => this.repo.look('rev-parse', `v2.0.${pick}`) ?? this.repo.tag(`v2.0.${pick}`),
    loseState: () => this.repo.loseState(),
  };

  actsOnDraft = {
    commit: (pick) => this.humanCommits.add(this.repo.pushToDraft({ [`notes${pick}.md`]: 'mine\n' })),
    amend: (pick) => {
      this.humanCommits.delete(this.repo.tip());
      const amend = (git) => (
        writeFiles(this.repo.desk, { [`amended${pick}.md`]: 'mine\n' }),
        git('add', '--all'),
        git('commit', '--amend', '--no-edit')
      );
      this.humanCommits.add(this.repo.onDraft(amend));
    },
    updateBranch: () => this.onDraft((git) => git('merge', 'origin/main')),
    revert: () =>
      this.decline(() =>
        this.humanCommits.add(
          this.repo.draftCommits('%s').at(-1).startsWith('Fix') &&
            this.onDraft((git) => git('revert', '--no-edit', 'HEAD')),
        ),
      ),
    drop: () =>
      this.decline(() => {
        if (!this.repo.draftCommits('%s').at(-1).startsWith('Fix')) return;
        this.humanCommits.delete(this.repo.tip());
        this.onDraft((git) => git('reset', '--hard', 'HEAD^'));
      }),
    untick: async (pick) => {
      const listed = await this.listed();
      const name = listed[pick % listed.length];
      if (!name) return;
      this.declined.add(name);
      await this.repo.untick(`in \`${name}\``);
    },
    close: () => this.decline(() => this.repo.close()),
    merge: async (pick) => {
      if (this.repo.look('merge-tree', '--write-tree', 'origin/main', `origin/${BRANCH}`) === undefined) return;
      // Squashing is the person's own choice to let go of those commits.
      if (pick % 2) for (const sha of this.repo.draftCommits()) this.humanCommits.delete(sha);
      await this.repo.merge(pick % 2 ? 'squash' : 'merge');
      if (pick % 3 === 0) this.repo.deleteBranch();
    },
  };

  async act(name, pick) {
    if (name in this.acts) await this.acts[name](pick);
    else if (await this.repo.draft()) await this.actsOnDraft[name](pick);
  }

  /** `fault` cuts the night off from the forge at one of its writes, before or after the forge acts on it. */
  async night(fault) {
    const { repo } = this;
    const before = { tip: repo.tip(), fixed: (await repo.draft()) ? this.fixedIn(`origin/${BRANCH}`) : [] };
    let isCutOff = false;
    repo.forge.intercept = async (call) => {
      if (!isCutOff && call.step.startsWith(fault?.step) && (isCutOff = true) && fault.acts) await call.proceed();
      if (isCutOff) call.fail(400, 'Cut off');
    };
    const night = await repo.runNight().catch((error) => {
      if (!isCutOff) throw error;
    });
    repo.forge.intercept = undefined;

    const open = (await repo.forge.pulls()).filter(({ state }) => state === 'open');
    expect(open.length).toBeLessThanOrEqual(1);
    for (const sha of [...this.humanCommits].filter(Boolean))
      expect(repo.look('branch', '--remotes', '--contains', sha), `commit ${sha}`).not.toBe('');
    const onBase = this.fixedIn('origin/main');
    const proposed = open.length > 0 ? this.fixedIn(`origin/${BRANCH}`).filter((name) => !onBase.includes(name)) : [];
    // A night that paused or was cut off may not have taken out an unticked fix yet.
    const mayStay = !night || night.draft.action === 'paused' ? before.fixed : [];
    expect(proposed.filter((name) => this.declined.has(name) && !mayStay.includes(name))).toEqual([]);
    if (night && night.draft.action !== 'paused')
      expect(night.findings.filter(({ status, reason }) => status === 'flagged' && reason !== 'declined')).toEqual([]);
  }
}

const { acts, actsOnDraft } = new History();
const act = fc.tuple(fc.constantFrom('work', 'work', ...Object.keys(acts), ...Object.keys(actsOnDraft)), fc.nat(999));
const fault = fc.option(fc.record({ step: fc.constantFrom('push', 'POST', 'PATCH'), acts: fc.boolean() }), { freq: 2 });
const day = fc.record({ acts: fc.array(act, { minLength: 1, maxLength: 3 }), fault });
const histories = fc.sample(fc.array(day, { minLength: 4, maxLength: 4 }), {
  seed: 4,
  numRuns: HISTORIES,
  unbiased: true,
});

test.for(histories.map((days, index) => [index, days]))(
  'history %i: one draft at most, no commit lost, no refusal repeated',
  async ([, days]) => {
    const history = new History(await createRepo({}));
    for (const pick of [0, 0, 1]) history.work(pick);
    await history.night();
    for (const today of days) {
      for (const [name, pick] of today.acts) await history.act(name, pick);
      await history
        .night(today.fault)
        .catch((error) =>
          Promise.reject(Object.assign(error, { message: `${error.message}\n${JSON.stringify(days)}` })),
        );
    }
    await history.night();
  },
);
