/** A file's values in .gitattributes: `set`, `unset` or a text. */
export type Attributes = Partial<Record<string, string>>;

export const ATTRIBUTES = ['linguist-generated', 'linguist-vendored', 'filter', 'ident', 'working-tree-encoding'];

const VENDORED =
  /(^|\/)(node_modules|bower_components|jspm_packages|vendor|vendors|vendored|third[-_]?party|\.yarn)\/|(^|\/)\.pnp\./i;
const GENERATED = /(^|\/)(dist|generated|__generated__|\.next|\.nuxt)\/|[._-](generated|gen|bundle|pb)\.\w+$/i;
const LEADING_COMMENTS = /^(\s+|#!.*|\/\/.*|\/\*[^]*?\*\/|<!--[^]*?-->|(["'])use \w+\2;?)*/;
const SAYS_GENERATED =
  /@generated\b|\bdo not (edit|modify|change) (this file|manually|by hand|directly|it)\b|\b(file|code) (is|was|has been) (auto-?|automatically )?generated\b|^\W*(this (file )?is (an? )?)?(auto-?generated|automatically generated|(code )?generated (by|from|file|code))\b/im;
const SOURCE_MAP = /^\/\/# sourceMappingURL=\S+\s*$(?![^])/m;

/** Most of it stands in long lines of statements. A table of data has long lines too, but no statements in them. */
function isMinified(text: string): boolean {
  const dense = text
    .split('\n')
    .filter((line) => line.length > 500 && (line.match(/[;{]\S/g)?.length ?? 0) > line.length / 200);
  return dense.join('').length > text.length / 2;
}

/** Why a file is not one that people edit, or not one that git stores as it is. */
export function whyLeftAlone(file: string, text: string, attributes: Attributes = {}): string | undefined {
  const says = (name: string): boolean | undefined =>
    attributes[name] === undefined ? undefined : !['unset', 'false'].includes(attributes[name]);
  if (attributes.filter === 'lfs') return 'it is stored in Git LFS';
  if (says('filter') || says('ident') || says('working-tree-encoding') || says('mixed-line-ends'))
    return 'git changes its bytes on checkout';
  if (says('linguist-vendored') ?? VENDORED.test(file)) return 'it is vendored';
  if (/[.-]min\.\w+$/.test(file) || isMinified(text)) return 'it is minified';
  const header = LEADING_COMMENTS.exec(text.slice(0, 3000))![0];
  const looksGenerated =
    GENERATED.test(file) || header.includes('DO NOT EDIT') || SAYS_GENERATED.test(header) || SOURCE_MAP.test(text);
  return (says('linguist-generated') ?? looksGenerated) ? 'it is generated' : undefined;
}
