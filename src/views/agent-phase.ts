export type AgentPhase = 'reading' | 'implementing' | 'testing' | 'building';

const COMMANDS: [AgentPhase, RegExp][] = [
  [
    'reading',
    /^(?:cat|ls|find|grep|rg|head|tail|wc|tree|less|pwd|sed -n|git (?:diff|log|show|status|grep|blame|ls-files))\b/,
  ],
  ['implementing', /^(?:mkdir|touch|mv|cp|rm|patch|apply_patch|tee|sed|git (?:apply|mv|rm))\b/],
  [
    'testing',
    /(?:^|[\s/:-])(?:tests?|vitest|jest|mocha|pytest|unittest|rspec|phpunit|ctest|nextest|tox|playwright|cypress|e2e|lint|eslint|ruff|clippy|check|typecheck)(?:$|[\s:]|\.sh\b)/,
  ],
  [
    'building',
    /(?:^|[\s/:])(?:build|compile|install|ci|make|cmake|tsc|webpack|esbuild|gradlew?|mvn|gcc|g\+\+|clang|rustc|javac|xcodebuild)(?:$|[\s:]|\.sh\b)/,
  ],
];

/** Guesses what an agent is doing from the ACP kind and title of a tool call. It returns undefined if it can't tell. */
export function phaseOf({ kind, text }: { kind: string; text: string }): AgentPhase | undefined {
  if (['read', 'search', 'fetch'].includes(kind)) return 'reading';
  if (['edit', 'delete', 'move'].includes(kind)) return 'implementing';
  if (kind !== 'execute') return undefined;
  const commands = text
    .toLowerCase()
    .replace(/[`'"]/g, '')
    .replace(/^(?:run(?:ning)?:? |\$ |\S*\b(?:ba|z)?sh -l?c )+/, '')
    .split(/&&|;|\n/)
    .map((command) => command.replace(/\|.*/, '').trim());
  return commands.flatMap((command) => COMMANDS.find(([, pattern]) => pattern.test(command))?.[0] ?? []).at(-1);
}
