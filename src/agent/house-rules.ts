/** About 200 tokens, which every request pays for. */
const MAX_CHARACTERS = 800;
const ABOUT_CODE =
  /\b(nam(e|es|ed|ing)|variables?|parameters?|style|prefer|avoid|never|always|conventions?|functions?|comments?)\b|case\b/i;

/** The part of a repo's instructions that fits a small model's prompt. Where not all do, lines about code come first. */
export function houseRules(instructions: string): string {
  const lines = instructions
    .split(/\r?\n/)
    .map((line) => line.trim().slice(0, MAX_CHARACTERS / 2))
    .filter((line) => /\p{L}/u.test(line));
  const byUse = [...lines.keys()].sort(
    (a, b) => Number(ABOUT_CODE.test(lines[b]!)) - Number(ABOUT_CODE.test(lines[a]!)),
  );
  let room = MAX_CHARACTERS;
  const kept = new Set(byUse.filter((index) => (room -= lines[index]!.length + 1) >= 0));
  return lines.filter((_, index) => kept.has(index)).join('\n');
}
