/** Packages that make validators, routes, schemas or bindings from types that the code never hands to them. */
export const READS_TYPES =
  /^(typia|nestia|@nestia\/.*|tsoa|@tsoa\/.*|@deepkit\/.*|encore\.dev|@nestjs\/(swagger|graphql)|@mikro-orm\/reflection|ts-json-schema-generator|typescript-json-schema|ts-to-zod|ts-auto-guard|ts-interface-builder|ts-runtime-checks|typescript-is|typescript-rtti|tst-reflect|typeconv|grats|jsii|assemblyscript|react-native-nitro-modules|babel-plugin-typescript-to-proptypes|ts-patch|ttypescript)$/;

/** Packages whose functions are plain JavaScript, so that a type argument leaves no trace. */
export const ERASES_TYPES =
  /^(typescript|@types\/(?!react-native$).*|undici-types|p?react|vue|vue-router|pinia|svelte|solid-js|next|react-router.*|react-hook-form|react-redux|zustand|jotai|swr|rxjs|axios|ky|ofetch|hono|pg|vitest|jest.*|@(vue|vueuse|angular|tanstack|reduxjs|apollo|vitest|jest|nestjs|cloudflare|testing-library)\/.*)$/;

/** The declarations of test runners that end a test alike when its callback returns and when its promise settles. */
export const TAKES_SYNC_OR_ASYNC =
  /\/node_modules\/((vitest|@vitest\/runner|@jest\/types|@types\/(jest|mocha|jasmine)|playwright)\/.*|(@types\/node|bun-types)\/(.*\/)?test\.d\.ts)$/;

/** Their load changes nothing that other code can see, though they have no `sideEffects` field to say so. */
export const LOADS_WITHOUT_EFFECT = /^(react|react\/jsx-runtime|vue)$/;

/** The package that an installed file belongs to. */
export function packageOfFile(file: string): string | undefined {
  return /.*\/node_modules\/((@[^/]+\/)?[^/]+)/.exec(file)?.[1];
}

/** The package that an import names. */
export function packageOfSpecifier(specifier: string): string | undefined {
  return /^(@[^/]+\/)?[^/.][^/]*/.exec(specifier)?.[0];
}
