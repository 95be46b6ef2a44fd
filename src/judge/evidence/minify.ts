async function minified(code: string): Promise<string | undefined> {
  // Loaded late, since a night whose verdicts are all known needs neither.
  const [{ transform }, { minify }] = await Promise.all([import('esbuild'), import('terser')]);
  const simplified = await transform(code, { minifySyntax: true, logLevel: 'silent' });
  const result = await minify(simplified.code, {
    ecma: 2020,
    keep_classnames: true,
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
  return result.code;
}

export async function minifyAlike(before: string, after: string): Promise<boolean> {
  try {
    const [was, is] = await Promise.all([minified(before), minified(after)]);
    return was !== undefined && was === is;
  } catch {
    return false;
  }
}
