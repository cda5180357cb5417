// Compiles src/ into dist/.
import { execFileSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], { stdio: ['ignore', 2, 2] });
chmodSync('dist/cli/main.js', 0o755);
writeFileSync('dist/.built', '');
