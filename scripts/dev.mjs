// The app with hot reload, in front of a server that restarts when its code changes.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { createServer } from 'vite';

const vite = await (await createServer({ configFile: 'vite.config.mjs' })).listen();
const node = (...args) => spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
const compiler = node('node_modules/typescript/bin/tsc', '--noCheck', '--watch');
const server = node('--watch', 'dist/cli/main.js', '--no-browser');
compiler.stdout.resume();
createInterface(server.stdout).on('line', (line) =>
  console.log(line.replace(/http:\/\/[^/]+\//, vite.resolvedUrls.local[0])),
);
process.on('exit', () => [compiler.kill(), server.kill()]);
