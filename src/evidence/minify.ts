/** terser turns no sum into a template and no `==` into `===`, so it need not be asked about those. */
const KEPT_APART = /\$\{|[=!]==/g;
const MAX_REMEMBERED = 200;
/** One fix's "after" is often the next one's "before". */
const recent = new Map<string, string | undefined>();

async function compressed(code: string): Promise<string | undefined> {
  if (recent.has(code)) return recent.get(code);
  const { minify } = await import('terser');
  const result = await minify(code, {
    ecma: 2020,
    keep_classnames: true,
    // Its own names go by the frequency of letters, for which it prints the code once more.
    mangle: { nth_identifier: { get: (index) => `$${index}` } },
    // Each of these, left on, would hide a difference: in arity, in what `new` can call, or in a read that throws.
    compress: {
      keep_fargs: true,
      arrows: false,
      pure_getters: false,
      drop_debugger: false,
      directives: false,
      passes: 2,
    },
  });
  if (recent.size >= MAX_REMEMBERED) recent.clear();
  recent.set(code, result.code);
  return result.code;
}

/** esbuild settles most pairs, and terser, which is far slower, the rest. Both load late, since a night whose verdicts are known needs neither. */
export async function minifyAlike(before: string, after: string): Promise<boolean> {
  try {
    const { transform } = await import('esbuild');
    const simplify = async (code: string): Promise<string> =>
      (await transform(code, { minifySyntax: true, logLevel: 'silent' })).code;
    const [was, is] = await Promise.all([simplify(before), simplify(after)]);
    if (was === is) return true;
    if (was.match(KEPT_APART)?.length !== is.match(KEPT_APART)?.length) return false;
    const wanted = await compressed(was);
    return wanted !== undefined && wanted === (await compressed(is));
  } catch {
    return false;
  }
}
