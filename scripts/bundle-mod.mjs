// Bundles the pane's model for the mod. The result is committed, since a marketplace installs without building.
// With --check, it only fails if that file is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

const BUNDLE = 'mod/hooks/pane.js';

const { outputFiles, metafile } = buildSync({
  stdin: { contents: readFileSync('mod/hooks/pane.d.ts', 'utf8'), resolveDir: 'mod/hooks', loader: 'ts' },
  banner: { js: '// Generated from src/views/pane by `npm run build:mod`. Do not edit.' },
  bundle: true,
  format: 'esm',
  // Names are not minified, since Claude Code would mistake a variable named `$` for its own interface.
  minifyWhitespace: true,
  metafile: true,
  tsconfigRaw: {},
  write: false,
});

/** The licences of the bundled packages, which must be distributed with their code. */
function licences() {
  const [{ inputs }] = Object.values(metafile.outputs);
  const names = Object.keys(inputs).flatMap((path) => /(?<=node_modules\/)(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(names)].map((name) => `/* ${name}\n\n${readFileSync(`node_modules/${name}/license`, 'utf8')}*/\n`);
}
const text = [outputFiles[0].text, ...licences()].join('');

if (!process.argv.includes('--check')) writeFileSync(BUNDLE, text);
else if (readFileSync(BUNDLE, 'utf8') !== text) {
  console.error(`${BUNDLE} is out of date. Run \`npm run build:mod\` and commit it.`);
  process.exitCode = 1;
}
