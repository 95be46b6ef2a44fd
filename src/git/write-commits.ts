import type { Clone, Commit } from './clone.js';
import type { Signer } from './signer.js';

const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
const quoted = (file: string): string => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** One git process makes the whole chain, runs no hook and asks for no signature. Returns the commits' hashes. */
async function importChain(
  clone: Clone,
  parent: string,
  steps: { message: string; changes: string }[],
): Promise<string[]> {
  const committer = await clone.committer();
  const stream = steps.map(({ message, changes }, index) => {
    const from = index === 0 ? `from ${parent}\n` : '';
    return `commit refs/nightmend/scratch\nmark :${index + 1}\ncommitter ${committer}\n${data(message)}${from}${changes}\nget-mark :${index + 1}\n`;
  });
  return (await clone.git.line(['fast-import', '--quiet', '--force'], stream.join(''))).split('\n');
}

/**
 * A chain of throwaway commits, each with new texts for some files, as the work tree would hold them.
 * No filter runs, so a file that was committed against its attributes keeps every other byte.
 */
export async function writeContents(clone: Clone, parent: string, steps: Map<string, string>[]): Promise<Commit[]> {
  const [entries, converted] = await Promise.all([clone.entries(parent), clone.convertedLineEnds()]);
  const change = ([file, text]: [string, string]): string =>
    `M ${entries.get(file)?.mode ?? '100644'} inline ${quoted(file)}\n${data(converted.has(file) ? text.replaceAll('\r\n', '\n') : text)}`;
  const chain = steps.map((contents) => ({ message: '', changes: [...contents].map(change).join('') }));
  return clone.commitsIn((await importChain(clone, parent, chain)).at(-1)!, [parent]);
}

export async function writeCommits(
  clone: Clone,
  parent: string,
  steps: { tree: string; message: string }[],
  signer: Signer | undefined,
): Promise<string[]> {
  if (!signer)
    return importChain(
      clone,
      parent,
      steps.map(({ tree, message }) => ({ message, changes: `M 040000 ${tree} ""\n` })),
    );
  const commits: string[] = [];
  for (const { tree, message } of steps)
    commits.push(await signer.commitTree(tree, [commits.at(-1) ?? parent], message));
  return commits;
}
