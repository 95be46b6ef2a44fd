const cost = ({ seconds, megabytes }) => `${seconds} s, ${megabytes} MB at the peak`;

function printOutcome(name, { before, after }, keys) {
  const changes = keys.map((key) => `${key} ${before[key]} → ${after[key]}`).join(', ');
  console.log(`${name}: ${changes} (before: ${cost(before)})`);
}

export function printReport({ dir, commit, night, rules, groups, complexFunctions, lint, checks, worse }) {
  console.log(`${dir} at ${commit.slice(0, 10)}`);
  console.table(rules);
  console.table(groups);
  console.log(`${groups.all.fixed} of ${groups.all.findings} findings fixed (${groups.all.percent ?? 0}%)`);
  console.log(`${complexFunctions.changed} of ${complexFunctions.count} complex functions changed`);
  printOutcome('lint with suppressions', lint, ['exitCode', 'errors', 'warnings']);
  for (const check of checks) printOutcome(check.before.command, check, ['exitCode', 'typeErrors']);
  if (night) console.log(`nightmend: ${cost(night)}\n  ${night.patch}\n  ${night.report}`);
  console.log(worse.length === 0 ? 'Nothing got worse.' : ['Worse:', ...worse].join('\n  '));
}
