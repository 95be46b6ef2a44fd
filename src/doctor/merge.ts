import { subjectFor } from '../draft/commit/convention.js';
import type { DraftContext } from '../draft/context.js';
import type { BranchRules, PatternRule } from '../forge/branch-rules.js';
import { Signer } from '../git/signer.js';
import { count } from '../report/text.js';
import { asRunError } from '../system/errors.js';
import { unique } from '../system/lists.js';
import { fail, ok, warn, type Diagnosis } from './diagnosis.js';

const EXEMPT = 'Exempt nightmend/* from that rule, or let this account bypass it.';
const SIGN_OFF = 'Set "commit": { "signOff": true } in the config.';

function sampleSubject({ style }: DraftContext): string {
  return subjectFor(style.convention, ['Fix curly in src/a.js', 'Fix curly']);
}

/** Nothing, for a regular expression that JavaScript cannot read: GitHub's are RE2's. */
function isMet({ operator, pattern, negate = false }: PatternRule, text: string): boolean | undefined {
  if (operator === 'starts_with') return text.startsWith(pattern) !== negate;
  if (operator === 'ends_with') return text.endsWith(pattern) !== negate;
  if (operator === 'contains') return text.includes(pattern) !== negate;
  const [, flags = '', source = ''] = /^(?:\(\?([ims]+)\))?([^]*)/.exec(pattern)!;
  try {
    return new RegExp(source.replaceAll('\\A', '^').replaceAll('\\z', '$'), flags).test(text) !== negate;
  } catch {
    return undefined;
  }
}

/** Each rule that the draft's commits would break, with its remedy. */
function brokenByCommits(repo: DraftContext, { signatures, patterns }: BranchRules): [string, string][] {
  const { settings, checkout, branch, style } = repo;
  const message = `${sampleSubject(repo)}\n\n1 fix.${style.signOff ? `\n\nSigned-off-by: ${style.signOff}` : ''}`;
  const cases = {
    message: [message, 'commit message', 'Set "commit.subject" in the config to a form that it allows.'],
    email: [checkout.author.email, 'email address', 'Set git\'s "user.email" in the checkout.'],
    branch: [branch, 'branch name', EXEMPT],
  } as const;
  const broken = patterns.flatMap((rule): [string, string][] => {
    const [text, noun, remedy] = cases[rule.on];
    const outcome = isMet(rule, text);
    const demand = `${rule.negate ? 'forbids' : 'requires'} ${rule.operator.replace('_', ' ')} ${rule.pattern}`;
    const verdict = outcome === false ? `"${text.split('\n')[0]}" breaks it` : 'nightmend cannot test it';
    const isAboutSignOff = /signed-off-by/i.test(rule.pattern);
    return outcome ? [] : [[`a rule on the ${noun} (${demand}): ${verdict}`, isAboutSignOff ? SIGN_OFF : remedy]];
  });
  if (signatures && !settings.commit.sign)
    broken.push([
      'a rule that commits are signed',
      'Set "commit": { "sign": true } in the config, with a key that the forge knows as yours.',
    ]);
  return broken;
}

function obstacles(repo: DraftContext, onBase: BranchRules, onDraft: BranchRules): Diagnosis[] {
  const { base, branch } = repo;
  const blocksMerge = (why: string, remedy: string): Diagnosis =>
    warn('merge', `the merge would be blocked: ${why}`, remedy);
  const blocksPush = (why: string, remedy: string): Diagnosis =>
    fail('merge', `the push would be refused: ${why}`, remedy);
  const forCommits = { ...onBase, patterns: onBase.patterns.filter(({ on }) => on !== 'branch') };
  const dco = onBase.checks.find((check) => /\bdco\b/i.test(check));
  return [
    ...brokenByCommits(repo, onDraft).map(([why, remedy]) => blocksPush(`${branch} has ${why}`, remedy)),
    onDraft.refusesPush && blocksPush(`${branch} does not allow direct pushes`, EXEMPT),
    onDraft.refusesForcePush &&
      warn('merge', `${branch} does not allow force pushes, so the draft cannot be rebuilt or started again`, EXEMPT),
    ...brokenByCommits(repo, forCommits).map(([why, remedy]) => blocksMerge(`${base} has ${why}`, remedy)),
    onBase.isLocked && blocksMerge(`${base} is locked`, 'Someone who may bypass that rule has to merge.'),
    dco !== undefined && !repo.style.signOff && blocksMerge(`${base} requires the check ${dco}`, SIGN_OFF),
    onBase.hasHiddenRules &&
      warn(
        'merge',
        `${base} is protected, and only an admin's token can read whether it requires signed commits`,
        'Look in the repo\'s settings. If it does, set "commit": { "sign": true } in the config.',
      ),
  ].filter((diagnosis) => diagnosis !== false);
}

/** What the forge's rules for the base branch and for the draft's branch would do to the draft. */
export async function diagnoseMerge(repo: DraftContext): Promise<Diagnosis[]> {
  const { forge, base, branch } = repo;
  if (!forge) return [];
  const rules = await Promise.all([forge.branchRules(base), forge.branchRules(branch)]).catch(asRunError);
  if (rules instanceof Error)
    return [warn('merge', `the branch rules could not be read: ${rules.message}`, rules.remedy)];
  const [onBase, onDraft] = rules;
  const found = obstacles(repo, onBase, onDraft);
  const needs = [
    onBase.signatures && 'a signing key that the forge knows',
    onBase.approvals > 0 && `${count(onBase.approvals, 'approval')}, not from the token's own user`,
    onBase.checks.length > 0 && `the checks ${unique(onBase.checks).join(', ')}`,
    onBase.linearHistory && 'a squash or a rebase, for a linear history',
  ].filter(Boolean);
  if (needs.length > 0) return [...found, ok('merge', `a merge into ${base} needs ${needs.join('; ')}`)];
  return found.length > 0 ? found : [ok('merge', `no rule of ${base} stands in the way`)];
}

/** How commits will look. With `commit.sign` it signs one, which throws if the key cannot. */
export async function diagnoseCommits(repo: DraftContext): Promise<Diagnosis> {
  const { style, settings, clone, checkout, baseCommit } = repo;
  const { commitlint, signOff } = style;
  const { sign, subject } = settings.commit;
  if (sign) await (await Signer.open(clone, checkout)).check(baseCommit);
  const { file, rules = {} } = commitlint ?? {};
  if (!signOff && (rules['signed-off-by']?.always || /signed-off-by/i.test(String(rules['trailer-exists']?.value))))
    return warn('commits', `${file} requires a sign-off`, SIGN_OFF);
  if (!subject && rules['references-empty']?.always === false)
    return warn('commits', `${file} requires a reference to an issue`, 'Put one in "commit.subject".');
  return ok(
    'commits',
    [`such as "${sampleSubject(repo)}"`, sign && 'signed', signOff && 'signed off'].filter(Boolean).join(', '),
  );
}
