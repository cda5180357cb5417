const WATCHES = [
  /\s--watch(All|-all)?(=true)?(?=\s|$)(?!\s+false)/,
  /\b(tsc|mocha|vitest|ava|rollup|webpack)\b[^&|;\n]*\s-w(?=\s|$)/,
  /\b(vitest (watch|dev)|cargo watch|cypress open|nodemon|watchexec|ptw|pytest-watch)(?=\s|$)/,
  /\b(ng test|karma start)\b(?![^&|;\n]*--(watch[= ]false|no-watch|single-run))/,
];

const REWRITES = [
  /\s--(fix|write|apply|apply-unsafe|updateSnapshot|update-snapshots?|test-update-snapshots)(=true)?(?=\s|$)/,
  /\b(prettier|gofmt|goimports)\b[^&|;\n]*\s-w(?=\s|$)/,
  /\b(jest|vitest)\b[^&|;\n]*\s(-u|--update)(?=\s|$)/,
  /(^|[\s@])(cargo fmt|go fmt|ruff format|black|isort|dprint fmt)(?=\s|$)(?![^&|;\n]*--(check|diff))/,
];

/** Why a shell line cannot be a check, as far as its words show. */
export function hazardIn(line: string): string | undefined {
  if (WATCHES.some((pattern) => pattern.test(line))) return 'waits for changes and never ends';
  if (REWRITES.some((pattern) => pattern.test(line))) return 'rewrites files';
  return undefined;
}
