// The app with hot reload, in front of a server that restarts when its code changes.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { createServer } from 'vite';

function node(...args) {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  process.on('exit', () => child.kill());
  return createInterface(child.stdout);
}

const vite = await (await createServer({ configFile: 'vite.config.mjs' })).listen();

// The compiler's first pass replaces the bundled command file by file, and half of it can't be started.
const compiler = node('node_modules/typescript/bin/tsc', '--noCheck', '--watch', '--locale', 'en');
await new Promise((done) => compiler.on('line', (line) => line.includes('Watching for file changes') && done()));

node('--watch', 'dist/cli/main.js', '--no-browser').on('line', (line) =>
  console.log(line.replace(/http:\/\/[^/]+\//, vite.resolvedUrls.local[0])),
);
