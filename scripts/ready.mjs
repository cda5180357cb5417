// Installs and builds whatever is missing or out of date. It prints only to stderr, so `--json` output stays clean.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const npm = (command) => execSync(`npm ${command}`, { stdio: ['ignore', 2, 2] });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies. Where SQLite has to be compiled, this takes a few minutes.');
  npm('ci --include=dev --no-audit --no-fund');
}

const sources = readdirSync('src', { recursive: true }).map((file) => `src/${file}`);
if (sources.some((file) => changedAt(file) > changedAt('dist/.built'))) npm('run --silent build');
