const rules = ['curly', 'eqeqeq', 'no-else-return', 'no-param-reassign', 'no-shadow', 'no-var', 'object-shorthand', 'prefer-const', 'prefer-template'];

export default [{ files: ['src/**/*.js'], rules: Object.fromEntries(rules.map((rule) => [rule, 'warn'])) }];
