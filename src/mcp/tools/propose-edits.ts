import { z } from 'zod';
import type { ChangeSet, FileState, Proposed } from '../../changes/change-set.js';
import type { Kind } from '../../changes/kind.js';
import { BODY } from '../../kinds/body/kind.js';
import { IMPORTS } from '../../kinds/imports/kind.js';
import { REPLACE, SIGNATURE } from '../../kinds/replace/kind.js';
import { TYPES } from '../../kinds/types/kind.js';
import { count } from '../../report/text.js';
import { NONE_ACCEPTED, type Assumption } from '../../result/proposal.js';
import { refuse, type Refusal } from '../../result/reasons.js';
import { overlaps } from '../../syntax/ast.js';
import { byPosition, editsBetween, lineEditsBetween, shift, type Edit } from '../../syntax/edits.js';
import { lineEndAt } from '../../syntax/file-style.js';
import type { Source } from '../../syntax/source.js';
import { partChangedBy } from '../../syntax/type-syntax.js';
import { findFile } from '../functions.js';
import { answer, defineTool, isRefusal, type Call } from '../tool.js';
import { hashOfFile } from './read-file.js';

const FileEdit = z.object({
  path: z.string().describe("From the repo's root"),
  hash: z.string().describe('The hash that read_file gave for the file'),
  old: z.string().min(1).max(50_000).describe('Text that stands in the file exactly once'),
  new: z.string().max(50_000),
});

const APPROVED: Assumption = { code: 'approved', effect: 'changes', sentence: 'A person has approved this edit.' };

async function editsOf(
  { files, workspace }: Call,
  given: z.infer<typeof FileEdit>[],
): Promise<Map<FileState, Edit[]> | Refusal> {
  const all = new Map<FileState, Edit[]>();
  for (const { path, hash, old, new: written } of given) {
    const name = await files.resolve(path);
    if (isRefusal(name)) return name;
    const why =
      (await workspace.open(name)) ??
      (workspace.file(name) ? workspace.file(name)!.unmeasured : 'the linter ignores it');
    if (why) return refuse('unmeasured', `${name} cannot be worked on: ${why}.`, 'Leave that file out.');
    const state = [...all.keys()].find(({ source }) => source.file === name) ?? workspace.stateOf(name);
    const { text } = state.source;
    if (hash !== hashOfFile(text))
      return refuse(
        'unsafe-edit',
        `The hash ${hash} is not that of ${name} as it is now.`,
        'Call read_file, and use the hash that it gives.',
      );
    const [from, to] = [old, written].map((each) => each.replace(/\r?\n/g, lineEndAt(text, 0))) as [string, string];
    const times = text.split(from).length - 1;
    if (times !== 1)
      return refuse(
        'unsafe-edit',
        `${JSON.stringify(old.slice(0, 60))} stands ${times} times in ${name}.`,
        'Give text that stands there exactly once.',
      );
    const edit = { start: text.indexOf(from), end: text.indexOf(from) + from.length, text: to };
    if (all.get(state)?.some((other) => overlaps(other, edit)))
      return refuse('unsafe-edit', `Two edits overlap in ${name}.`, 'Make them one.');
    all.set(state, [...(all.get(state) ?? []), edit]);
  }
  return all;
}

/** The kind that some edits have as a plain fix, and the one that they have under a proposal. */
function kindsOf(edits: Map<FileState, Edit[]>): { plain: Kind; approved: Kind } {
  const parts = [...edits].map(([{ source }, own]) => partChangedBy(source, own));
  if (parts.includes('code'))
    return { plain: BODY, approved: [...edits.keys()].every(({ source }) => source.isTyped) ? SIGNATURE : REPLACE };
  const kind = parts.includes('types') ? TYPES : IMPORTS;
  return { plain: kind, approved: kind };
}

/** Whole words, so that no new type is pieced together from an old one's letters. */
function trimmed({ text }: Source, { start, end, text: written }: Edit): Edit[] {
  const lines = lineEditsBetween(text.slice(start, end), written).map((hunk) => shift(hunk, start));
  return lines.flatMap((hunk) => {
    const words = editsBetween(text.slice(hunk.start, hunk.end), hunk.text);
    const [from, tail] = [words[0]?.start ?? 0, hunk.end - hunk.start - (words.at(-1)?.end ?? 0)];
    return words.length > 0
      ? { start: hunk.start + from, end: hunk.end - tail, text: hunk.text.slice(from, hunk.text.length - tail) }
      : [];
  });
}

export const proposeEditsTool = defineTool({
  name: 'propose_edits',
  description:
    'Make edits in one file or several that clear findings, as one change. The judge accepts all of them or none.',
  effect: 'writes',
  input: z.object({
    edits: z.array(FileEdit).min(1).max(200),
    approved: z.boolean().optional().describe('Only if your user has seen these very edits, and has approved them'),
  }),
  async run({ edits: given, approved }, call) {
    const { workspace, workingTree } = call;
    const first = await findFile(call, given[0]!.path);
    const byFile = isRefusal(first) ? first : await editsOf(call, given);
    if (isRefusal(byFile)) return byFile;
    const edits = new Map(
      [...byFile].map(([{ source }, own]) => [
        source.file,
        own.flatMap((edit) => trimmed(source, edit)).sort(byPosition),
      ]),
    );
    const kinds = kindsOf(byFile);
    const plain: ChangeSet = { kind: kinds.plain, edits, by: 'model', tool: 'propose_edits' };
    let [verdict] = (await workspace.submit([plain])).values();

    if (verdict!.kind === 'refused') {
      const proposed: Proposed = { edit: '', title: '', origin: 'model', assumption: APPROVED, claimsType: true };
      const decided = [{ ...plain, kind: kinds.approved, proposed }];
      const why = verdict!.detail;
      [verdict] = (
        await (approved ? workspace.submit(decided, { ...NONE_ACCEPTED, given: ['all'] }) : workspace.tryOut(decided))
      ).values();
      if (verdict!.kind === 'accepted' && !approved)
        return refuse(
          'needs-decision',
          `The edits lint and compile, but need a person's decision. ${why}`,
          'Show them to your user. If they agree, call again with approved: true.',
        );
    }
    if (verdict!.kind === 'refused') return verdict!;
    call.signal.throwIfAborted();
    const { resolved, kind, evidence, typeLabel, files, proposal } = verdict!.fix;
    const cleared = resolved.map(({ id, file, line, ruleId }) => ({ id, file, line, ruleId }));
    const text = `Written. ${count(cleared.length, 'finding')} went:\n${cleared
      .slice(0, 40)
      .map(({ file, line, ruleId }) => `${file}:${line} ${ruleId}`)
      .join('\n')}`;
    return (
      workingTree?.save() ??
      answer(text, 'Call run_tests.', {
        written: true,
        approved: Boolean(proposal),
        kind,
        evidence,
        typeLabel,
        files,
        cleared,
      })
    );
  },
});
