/** A name such as `speed-test.ts` or `api-spec.ts` is not enough, but `app.e2e-spec.ts` is. */
export function isTestFile(file: string): boolean {
  // In a framework's router, a folder named `test` is a page.
  const outsideRoutes = file.replace(/(^|\/)(app|pages|routes)\/(?!.*__tests__)(.*\/)?/, '$1');
  return /\.(\w+-)?(test|spec|e2e|cy)(-d)?\.[cm]?[jt]sx?$|(^|\/)(__tests__|tests?|e2e)\//.test(outsideRoutes);
}

const TEST_OF_TYPES =
  /(^|[/._-])((type|dts)s?[-_.]?(test|check|spec|lint)s?|(test|spec)s?[-_.](d|dts|types?)|tst)[/._-]/i;

/** Whether a file may hold tests of types, which go by more names than those that a runner runs. */
export function mayTestTypes(file: string): boolean {
  return isTestFile(file) || TEST_OF_TYPES.test(file);
}

/** A test whose name does not say that it is about types. */
export function isOrdinaryTest(file: string): boolean {
  return isTestFile(file) && !TEST_OF_TYPES.test(file);
}
