// Compiles src/ into dist/, and bundles the app.
import { execFileSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { build } from 'vite';

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], { stdio: ['ignore', 2, 2] });
await build({ configFile: 'vite.config.mjs', logLevel: 'error' });
chmodSync('dist/cli/main.js', 0o755);
writeFileSync('dist/.built', '');
