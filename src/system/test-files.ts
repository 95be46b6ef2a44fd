/** A name such as `speed-test.ts` or `api-spec.ts` is not enough, but `app.e2e-spec.ts` is. */
export function isTestFile(file: string): boolean {
  // In a framework's router, a folder named `test` is a page.
  const outsideRoutes = file.replace(/(^|\/)(app|pages|routes)\/(?!.*__tests__)(.*\/)?/, '$1');
  return /\.(\w+-)?(test|spec|e2e|cy)(-d)?\.[cm]?[jt]sx?$|(^|\/)(__tests__|tests?|e2e)\//.test(outsideRoutes);
}
