// Compiles src/ into dist/, and bundles the command and the app.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'vite';

/** These find files of their own at run time, or know classes by their names. */
const UNBUNDLED = ['better-sqlite3', 'ink', 'react', 'open', 'grammy'];

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck', '--declaration'], {
  stdio: ['ignore', 2, 2],
});

// Node needs a second to load the command's modules one by one. Like them, the chunks lie two folders down.
await build({
  configFile: false,
  logLevel: 'error',
  ssr: { noExternal: true, external: UNBUNDLED },
  build: {
    ssr: 'src/cli/main.ts',
    outDir: 'dist/cli',
    target: 'node20',
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js' } },
  },
});
await build({ configFile: 'vite.config.mjs', logLevel: 'error' });
chmodSync('dist/cli/main.js', 0o755);
writeFileSync('dist/.built', '');
