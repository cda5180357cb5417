import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';

/**
 * A reverse proxy on loopback, for requests and WebSockets. Like nginx by default, it replaces the Host header with the
 * address of the server behind it. Set `target` to that server's URL.
 */
export async function startProxy(server = createServer()) {
  const streams = new Set();
  const proxy = {
    target: '',
    host: '',
    close() {
      for (const stream of streams) stream.destroy();
      server.close();
    },
  };
  const headersOf = (incoming) => ({ ...incoming.headers, host: new URL(proxy.target).host });
  server.on('connection', (stream) => streams.add(stream));
  server.on('request', (incoming, outgoing) => {
    const options = { method: incoming.method, headers: headersOf(incoming), agent: false };
    const forwarded = request(proxy.target + incoming.url, options, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    forwarded.on('error', () => outgoing.headersSent || outgoing.writeHead(502).end('<h1>Bad Gateway</h1>'));
    incoming.pipe(forwarded);
  });
  server.on('upgrade', (incoming, stream) => {
    const upstream = connect(Number(new URL(proxy.target).port), '127.0.0.1');
    const headers = Object.entries(headersOf(incoming)).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${incoming.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
    for (const [from, to] of [
      [stream, upstream],
      [upstream, stream],
    ]) {
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.host = `127.0.0.1:${server.address().port}`;
  return proxy;
}
