import type { Git } from './git.js';

/** The tracked files whose line ends git changes on checkout, each with those that it stores: `lf` or `mixed`. */
export async function convertedLineEnds(git: Git): Promise<Map<string, string>> {
  const rows = await git
    .with({ env: { GIT_LITERAL_PATHSPECS: '0' } })
    .list(['ls-files', '--eol', '-z', '--', ':(attr:eol=crlf)']);
  const parsed = rows.map((row) => /^i\/(\S*)\s+w\/(\S*)[^\t]*\t([^]*)/.exec(row)!);
  return new Map(parsed.filter(([, stored, shown]) => stored !== shown).map(([, stored, , file]) => [file!, stored!]));
}

/**
 * What .gitattributes says of these files. `mixed-line-ends` marks a file that is stored with both LF and CRLF and
 * checked out with CRLF only, so that its stored bytes cannot be rebuilt from the work tree.
 */
export async function attributesOf(
  git: Git,
  files: string[],
  names: string[],
  lineEnds = convertedLineEnds(git),
): Promise<Map<string, Record<string, string>>> {
  const [output, converted] = await Promise.all([
    // With no input, git would wait for some.
    files.length === 0 ? '' : git.output(['check-attr', '-z', '--stdin', ...names], [...files, ''].join('\0')),
    lineEnds,
  ]);
  const attributes = new Map(
    files.map((file): [string, Record<string, string>] => [
      file,
      converted.get(file) === 'mixed' ? { 'mixed-line-ends': 'set' } : {},
    ]),
  );
  for (const [, file, name, value] of output.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g))
    if (value !== 'unspecified') attributes.get(file!)![name!] = value!;
  return attributes;
}
