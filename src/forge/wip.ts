/** Gitea knows a draft by its title, and where GitHub allows no drafts the title has to do as well. */
export const WIP = 'WIP: ';
const WIP_TITLE = /^(WIP:|\[WIP\])\s*/i;

export function withoutWip(title: string): string {
  return title.replace(WIP_TITLE, '');
}
