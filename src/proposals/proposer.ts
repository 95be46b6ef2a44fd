import { writtenBy, type Verdict } from '../changes/change-set.js';
import { boundsOfProposals } from '../changes/fence.js';
import { KINDS } from '../kinds/all-kinds.js';
import { ruleFor } from '../recipes/all-rules.js';
import { count } from '../report/text.js';
import type { Finding } from '../result/finding.js';
import {
  coversRule,
  editOfReplacement,
  mayBeAccepted,
  type Acceptances,
  type Replacement,
} from '../result/proposal.js';
import type { Refusal } from '../result/reasons.js';
import { groupBy } from '../system/lists.js';
import { OUT_OF_ROOM, type FixOptions } from '../workspace/budget.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Offer } from './offer.js';
import { offersFor } from './offers.js';
import { editsOfReplacement } from './replacements/match.js';
import type { KnownReplacement } from './replacements/offer.js';

/** The same for the same edit, wherever other fixes have moved it. */
function signatureOf(offer: Offer): string {
  const { target, proposed } = offer;
  return JSON.stringify([target.id, proposed.edit, proposed.assumption?.code, writtenBy(offer)]);
}

/** The offers that can be judged together: of one kind, and one for each finding and each edit. */
export function nextBatch(offers: Offer[]): Offer[] {
  const firsts = [...groupBy(offers, ({ target }) => target.id).values()].map(([first]) => first!);
  const kind = KINDS.find((candidate) => firsts.some((offer) => offer.kind === candidate));
  const alike = groupBy(
    firsts.filter((offer) => offer.kind === kind),
    ({ edits }) => JSON.stringify([...edits]),
  );
  return [...alike.values()].map(([first]) => first!);
}

/** The edits that need the owner's decision, in one workspace. It makes those that are accepted. */
export class Proposer {
  /** The owner's own come first. */
  replacements: KnownReplacement[] = [];
  /** The signatures of the offers that were refused, or that wait for an acceptance. */
  private readonly judged = new Map<string, Refusal>();
  /** The edits that have had a site. */
  private readonly offered = new Set<string>();

  constructor(
    readonly workspace: Workspace,
    readonly acceptances: Acceptances,
  ) {
    const own = (workspace.settings.replacements ?? []).map((replacement) => ({
      replacement,
      origin: 'config' as const,
    }));
    this.addReplacements([
      ...own,
      ...acceptances.recorded.flatMap(({ replacement, origin, learnedFrom }) =>
        replacement ? { replacement, origin, learnedFrom } : [],
      ),
    ]);
  }

  addReplacements(more: KnownReplacement[]): void {
    const alike = groupBy([...this.replacements, ...more], ({ replacement }) => editOfReplacement(replacement));
    this.replacements = [...alike.values()].map(([first]) => first!);
  }

  /** One for each replacement in the config that has matched nothing. */
  get notes(): string[] {
    const { workspace } = this;
    const findings = workspace.fileNames.flatMap((name) => workspace.file(name)!.initial);
    const hasMatched = (replacement: Replacement): boolean =>
      this.offered.has(editOfReplacement(replacement)) ||
      this.openFindings(workspace.fileNames).some(
        (finding) =>
          coversRule(replacement.rule, finding.ruleId) &&
          editsOfReplacement(workspace.stateOf(finding.file), finding, replacement).length > 0,
      );
    return (workspace.settings.replacements ?? [])
      .filter((replacement) => !hasMatched(replacement))
      .map(({ rule, pattern, text }) => {
        const own = findings.filter(({ ruleId }) => coversRule(rule, ruleId)).length;
        return `The replacement ${JSON.stringify(pattern ?? text)} matched nothing: the files that were linted have ${count(own, 'finding')} of ${rule}.`;
      });
  }

  /** The findings of these files that are still there, and whose fix nobody has declined. */
  openFindings(files: string[]): Finding[] {
    const { workspace } = this;
    return files.flatMap((name) => {
      const file = workspace.file(name);
      return file && !file.unmeasured ? file.findings.filter((finding) => !workspace.isDeclined(finding)) : [];
    });
  }

  /** Leaves out those that the judge has refused tonight. */
  async offers(findings: Finding[]): Promise<Offer[]> {
    const offers = await offersFor(this.workspace, findings, this.replacements);
    for (const { proposed } of offers) this.offered.add(proposed.edit);
    return offers.filter((offer) => this.judged.get(signatureOf(offer))?.isUnaccepted ?? true);
  }

  /** Why the fence keeps an offer out, if it does. */
  fenceFor({ kind, edits, target }: Offer): Refusal | undefined {
    const { workspace } = this;
    return kind.checkSpans(
      workspace.stateOf(target.file).source,
      edits.get(target.file) ?? [],
      boundsOfProposals(workspace.settings),
    );
  }

  /** Whether a finding's rule has an accepted proposal, as far as can be told before any edit is written. */
  mayFix({ ruleId }: Finding): boolean {
    const { recorded, given, configured } = this.acceptances;
    const isOfRule = (other: string): boolean => coversRule(other, ruleId);
    return (
      recorded.some((each) => isOfRule(each.ruleId) || (each.origin === 'types' && ruleFor(ruleId).typeQuestion)) ||
      [...given, ...configured].some((name) => isOfRule(name) || /^[0-9a-f]{12}$/.test(name)) ||
      this.replacements.some(({ origin, replacement }) => origin === 'config' && isOfRule(replacement.rule))
    );
  }

  /** Makes the edits of accepted proposals in some files of one project. */
  async fixAccepted(
    files: string[],
    { deadline, only, isInDraft }: FixOptions,
    announce?: (text: string) => void,
  ): Promise<void> {
    const { workspace, acceptances, judged } = this;
    const isDue = (offer: Offer): boolean =>
      !offer.needsWords &&
      !judged.has(signatureOf(offer)) &&
      mayBeAccepted(acceptances, offer.proposed.edit, offer.target.ruleId) &&
      !this.fenceFor(offer);
    const offersIn = async (names: string[]): Promise<Offer[]> => {
      const findings = this.openFindings(names).filter(
        (finding) => (only?.has(finding.id) ?? true) && this.mayFix(finding),
      );
      return (await this.offers(findings)).filter(isDue);
    };
    const hasRoom = (): boolean => !deadline.passed && (isInDraft || !workspace.room.exhausted);

    let offers = hasRoom() ? await offersIn(files) : [];
    while (offers.length > 0 && hasRoom()) {
      const batch = nextBatch(offers).map((offer) => ({ ...offer, isInDraft }));
      announce?.(`checking ${count(batch.length, 'edit')} of ${offers.length} under accepted proposals`);
      const changed = new Set<string>();
      for (const [offer, verdict] of (await workspace.submit(batch, acceptances)) as Map<Offer, Verdict>) {
        if (verdict.kind === 'accepted')
          for (const file of [...verdict.fix.files, ...verdict.fix.resolved.map((gone) => gone.file)])
            changed.add(file);
        else {
          judged.set(
            signatureOf(offer),
            verdict.reason === 'over-limit' ? { ...verdict, isUnaccepted: true } : verdict,
          );
          if (!verdict.isUnaccepted) workspace.flag(offer.target.id, verdict, true);
        }
      }
      const isStale = ({ target, edits }: Offer): boolean =>
        [target.file, ...edits.keys()].some((file) => changed.has(file));
      const again = new Set(offers.filter(isStale).map(({ target }) => target.file));
      offers = [
        ...offers.filter((offer) => !again.has(offer.target.file) && isDue(offer)),
        ...(await offersIn([...again])),
      ];
    }
    for (const { target } of offers) workspace.flag(target.id, OUT_OF_ROOM, true);
  }
}
