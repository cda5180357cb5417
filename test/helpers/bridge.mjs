// The process of a scripted agent. It passes ACP to and from the test, which plays the agent's part.
import { connect } from 'node:net';

const socket = connect({ port: Number(process.argv[2]), host: '127.0.0.1', noDelay: true });
socket.write(`${JSON.stringify({ pid: process.pid, env: process.env, label: process.argv[3] })}\n`);
socket.on('close', () => process.exit()).on('error', () => {});
// Like a real agent in the middle of its work, it outlives its client.
process.stdin.pipe(socket, { end: false });
process.stdout.on('error', () => socket.unpipe().resume());
socket.pipe(process.stdout);
if (process.env.IGNORE_SIGTERM) process.on('SIGTERM', () => {});
