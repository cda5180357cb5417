// Bundles the pane's model for the mod. The result is committed, since a marketplace installs without building.
// With --check, it only fails if that file is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

const BUNDLE = 'mod/hooks/pane.js';

const { outputFiles } = buildSync({
  stdin: { contents: readFileSync('mod/hooks/pane.d.ts', 'utf8'), resolveDir: 'mod/hooks', loader: 'ts' },
  banner: { js: '// Generated from src/views/pane by `npm run build:mod`. Do not edit.' },
  bundle: true,
  format: 'esm',
  // Names stay, since Claude Code takes any `$` for its own.
  minifyWhitespace: true,
  tsconfigRaw: {},
  write: false,
});
const [{ text }] = outputFiles;

if (!process.argv.includes('--check')) writeFileSync(BUNDLE, text);
else if (readFileSync(BUNDLE, 'utf8') !== text) {
  console.error(`${BUNDLE} is out of date. Run \`npm run build:mod\` and commit it.`);
  process.exitCode = 1;
}
