import type { Batch } from '../changes/batch.js';
import { targetsOf, type FileState, type FixerEdit } from '../changes/change-set.js';
import type { EditedFile, EditLayer } from '../changes/edited-file.js';
import { AGAINST_OWN_CONFIG, CHANGES_SILENCED, doesNotParse } from '../changes/refusals.js';
import type { Finding } from '../result/finding.js';
import type { Refusal } from '../result/reasons.js';
import { BARE_COMMENT, UNUSED_COMMENT } from '../result/silencing.js';
import { editOfFixer, identifyFindings } from '../sources/findings.js';
import type { Linters } from '../sources/linters.js';
import { contains, distance, type Span } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import { matchFindings, type Matched } from './match-findings.js';

/** A file's findings with a batch applied. */
export interface RelintedFile extends Matched {
  state: FileState;
  source: Source;
  /** Why the batch cannot stay as it is in this file, unless follow-on fixes mend that. */
  refusal?: Refusal;
}

/** A file is linted again each time that a change set leaves the batch, mostly with the same text. */
const known = new WeakMap<Source, RelintedFile>();

async function relintFile(state: FileState, edited: EditedFile | undefined, linters: Linters): Promise<RelintedFile> {
  const source = (edited?.source ?? state.source) as Source;
  const outcome = await linters.lint(source.file, state.bom + source.text);
  if (outcome.kind !== 'linted') {
    const refusal = doesNotParse(outcome.kind === 'failed' ? outcome.why : 'the linter ignores it');
    return { state, source, kept: [], resolved: [], added: [], refusal };
  }
  const findings = identifyFindings(source.file, source.text, source, outcome.messages);
  const targets = new Set(edited?.members.flatMap(targetsOf));
  // A disable comment that has nothing left to silence is a finding of its own in many repos.
  const removesComment = [...targets].some(({ ruleId }) => ruleId === BARE_COMMENT);
  const isSilencedAlike =
    outcome.silenced === state.silenced ||
    (edited ? removesComment && outcome.silenced < state.silenced : outcome.silenced > state.silenced);
  const refusal =
    outcome.hiddenErrors > state.hiddenErrors ? AGAINST_OWN_CONFIG : isSilencedAlike ? undefined : CHANGES_SILENCED;
  return { state, source, ...matchFindings(state.findings, findings, edited?.layers ?? [], targets), refusal };
}

/** Lints the edited files. `affected` are the others in which a type changed; it is missing where none can have. */
export function relint(batch: Batch, linters: Linters, affected?: FileState[]): Promise<RelintedFile[]> {
  linters.showFiles(batch.after);
  const edited = [...batch.files.values()].map(async (file) => {
    const source = file.source as Source;
    if (affected) return relintFile(file.state, file, linters);
    return known.get(source) ?? known.set(source, await relintFile(file.state, file, linters)).get(source)!;
  });
  return Promise.all([...edited, ...(affected ?? []).map((state) => relintFile(state, undefined, linters))]);
}

/** Edits that go together, and the text that no other follow-on fix of the same pass may touch. */
interface FollowOn {
  edits: FixerEdit[];
  reach: Span[];
}

function followOnsIn(file: EditedFile, { source, added, kept }: RelintedFile): FollowOn[] {
  const byFixer = (fixer: Finding): FollowOn[] =>
    fixer.fix && fixer.ruleId !== UNUSED_COMMENT
      ? [
          {
            edits: [{ ...editOfFixer(source.text, fixer.fix), fixer }],
            reach: [{ start: fixer.fix.range[0], end: fixer.fix.range[1] }],
          },
        ]
      : [];
  // Fixing one `else` of a chain brings up the next, which looks like the same finding.
  const again = file.members.flatMap((member) => {
    const ids = new Set(targetsOf(member).map(({ id }) => id));
    return kept
      .filter(({ id }) => ids.has(id))
      .flatMap((finding) => {
        if (member.isOwnFix) return byFixer(finding);
        const edits = member.companions?.editsFor({ ...file.state, source, findings: kept }, finding) ?? [];
        return { edits, reach: edits };
      });
  });
  return [...added.flatMap(byFixer), ...again];
}

/**
 * Applies the linter's fixes of the findings that the batch added, such as `const` for a new `let` or the order of a new
 * import, and the edits for targets that had to wait for another's. Says whether there was any.
 */
export function followOn(batch: Batch, relinted: RelintedFile[]): boolean {
  let hasChanged = false;
  for (const linted of relinted) {
    const file = batch.files.get(linted.source.file);
    if (!file) continue;
    const isAllowed = ({ owner, ...edit }: EditLayer[number]): boolean => {
      const change = owner.fn && file.changeOf(owner);
      return !change || ('after' in change && contains(change.after.fn!, edit));
    };
    const [layer, taken]: [EditLayer, Span[]] = [[], []];
    for (const { edits, reach } of followOnsIn(file, linted)) {
      const owned = file.withOwners(edits);
      if (reach.some((span) => taken.some((other) => distance(span, other) === 0)) || !owned.every(isAllowed)) continue;
      layer.push(...owned);
      taken.push(...reach);
    }
    file.apply(layer);
    hasChanged ||= layer.length > 0;
  }
  return hasChanged;
}
