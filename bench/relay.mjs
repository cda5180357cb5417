// The least that could stream agents to a page: it starts them, and passes each line to a WebSocket.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { WebSocketServer } from 'ws';

const [count, command, ...args] = process.argv.slice(2);
const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () => console.log(server.address().port));

for (let i = 0; i < count; i++) {
  const agent = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  const params = { prompt: [], _meta: { flightdeck: { role: 'developer' } } };
  agent.stdin.write(`${JSON.stringify({ id: 1, method: 'session/prompt', params })}\n`);
  createInterface(agent.stdout).on('line', (line) => {
    for (const client of server.clients) client.send(line);
  });
}
