import type { OwnerConfig } from '../config/settings.js';
import { unignoredFiles } from '../git/list-files.js';
import { RepoFiles } from '../mcp/repo-files.js';
import type { Toolbox } from '../mcp/tool.js';
import type { CodeSearch } from '../search/code-search.js';
import type { Repo } from '../setup/open-repo.js';
import type { Toolchain } from '../setup/toolchain.js';

export function searchOnDemand(owner: OwnerConfig, { model }: Repo['settings'], root: string): Toolbox['search'] {
  let search: Promise<CodeSearch> | undefined;
  return () => (search ??= import('../search/open-search.js').then(({ openSearch }) => openSearch(owner, model, root)));
}

export type ToolboxExtras = Pick<Toolbox, 'externalTools' | 'mergedFix'>;

/** The agent's tools on the private clone, which see this run's fixes. */
export function toolboxFor(
  owner: OwnerConfig,
  repo: Repo,
  { workspace, checks }: Toolchain,
  extras: ToolboxExtras = {},
): Toolbox {
  const { clone, settings } = repo;
  const { root } = clone;
  let listed: Promise<string[]> | undefined;
  const files = new RepoFiles({
    root,
    roots: settings.allRoots,
    list: () =>
      (listed ??= unignoredFiles(clone.git).then((found) => [...new Set([...found, ...workspace.fileNames])])),
    textOf: (file) => workspace.file(file)?.text,
  });
  return {
    workspace,
    files,
    rules: settings.rules,
    ...extras,
    search: searchOnDemand(owner, settings, root),
    withChecks: (use) => use(checks),
  };
}
