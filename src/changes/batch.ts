import type { BatchTexts, Problem, Texts } from '../compiler/protocol.js';
import type { Assumption } from '../result/proposal.js';
import type { Refusal } from '../result/reasons.js';
import type { Edit } from '../syntax/edits.js';
import { groupBy, sum } from '../system/lists.js';
import type { FileState, Member } from './change-set.js';
import { EditedFile } from './edited-file.js';
import type { Kind } from './kind.js';

/** Change sets of one kind, applied together to the files that they edit. Problems name them by their index. */
export class Batch {
  readonly files = new Map<string, EditedFile>();
  /** What the judge has found each proposed change set to assume. */
  private readonly assumed = new Map<Member, Assumption[]>();

  /** A file with the same change sets as in `previous` keeps its formatting and follow-on fixes. */
  constructor(
    readonly members: Member[],
    states: ReadonlyMap<string, FileState>,
    /** The texts that earlier fixes have changed. */
    readonly before: Texts,
    previous?: Batch,
  ) {
    const byFile = groupBy(
      members.flatMap((member) => [...member.edits.keys()].map((name) => ({ name, member }))),
      ({ name }) => name,
    );
    for (const name of [...byFile.keys()].sort()) {
      const own = byFile.get(name)!.map(({ member }) => member);
      const known = previous?.files.get(name);
      const isSame = known?.members.length === own.length && own.every((member) => known.members.includes(member));
      this.files.set(name, isSame ? known : new EditedFile(states.get(name)!, own));
    }
  }

  get kind(): Kind {
    return this.members[0]!.kind;
  }

  get firstFile(): string {
    return [...this.files.keys()][0]!;
  }

  filesOf(member: Member): EditedFile[] {
    return [...member.edits.keys()].map((name) => this.files.get(name)!);
  }

  linesOf(member: Member): number {
    return sum(this.filesOf(member).map((file) => file.linesOf(member)));
  }

  get after(): Texts {
    return { ...this.before, ...Object.fromEntries([...this.files].map(([name, { text }]) => [name, text])) };
  }

  /** As the compiler is asked about it. */
  get request(): BatchTexts {
    const { before, after } = this;
    const files = [...this.files];
    const bare = (edits: Edit[]): Edit[] => edits.map(({ start, end, text }) => ({ start, end, text }));
    return {
      before,
      after,
      layers: Object.fromEntries(files.map(([name, { layers }]) => [name, layers.map(bare)])),
      changes: this.members.map((member) => ({
        isProposed: member.proposed && true,
        claimsType: member.proposed?.claimsType,
        edits: Object.fromEntries([...member.edits].map(([name, edits]) => [name, bare(edits)])),
        places: this.filesOf(member).flatMap(({ name, spans }) =>
          spans.get(member)!.map((span) => ({ file: name, ...span })),
        ),
      })),
    };
  }

  assume(member: Member, assumptions: Assumption[]): void {
    this.assumed.set(member, [...(this.assumed.get(member) ?? []), ...assumptions]);
  }

  /** Whether a problem stands. One that the owner could accept becomes an assumption of the proposed change sets. */
  stands({ refusal: { assumption }, suspects }: Problem): boolean {
    const members = suspects.map((index) => this.members[index]!);
    if (!assumption || !members.every(({ proposed }) => proposed)) return true;
    for (const member of members) this.assume(member, [assumption]);
    return false;
  }

  assumptionsOf(member: Member): Assumption[] {
    return [member.proposed?.assumption ?? [], this.assumed.get(member) ?? []].flat();
  }

  blame(suspects: Member[], refusal: Refusal): Problem {
    return { suspects: suspects.map((member) => this.members.indexOf(member)), refusal };
  }
}
